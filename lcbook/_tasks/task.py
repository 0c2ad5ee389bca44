"""A task: a machine, the truth that it tries to learn, and where inputs come from."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lcbook._machines.base import Machine, Teacher
from lcbook._support import Array, checks, memory
from lcbook._tasks import inputs, integrators
from lcbook._tasks.truths import FunctionTruth


@dataclass(frozen=True, eq=False)
class Task:
    """A machine, a truth and an input distribution.

    Parameters
    ----------
    machine : LinearMachine or SymbolicMachine
    truth : callable
        Maps inputs of shape (n, d) to the distribution of each row's label, in the
        form that the machine's family states: for two classes, P(y = +1 | x), of shape
        (n,). The task is faithful if this is ``machine.at(w)``.
    inputs : array_like or sequence of distributions, optional
        An (n, d) array of equally likely rows, one `scipy.stats` distribution for
        each input, or a frozen ``multivariate_normal``. The default is N(0, I).
    start : array_like, shape (m,), optional
        The best parameters w* are the optimum reached from here. An unfaithful
        machine that is nonlinear in w needs it.

    Examples
    --------
    >>> import lcbook as lc
    >>> machine = lc.LogisticMachine(2)
    >>> task = lc.Task(machine, machine.at([1.0, 0.0]))
    >>> round(task.best_loss, 4)
    0.5994
    >>> X, y = task.sample(100, rng=0)
    >>> X.shape, y.shape
    ((100, 2), (100,))
    """

    machine: Machine
    truth: Callable[[Array], Any]
    _: KW_ONLY
    inputs: Any = field(default=None, repr=False)
    start: ArrayLike | None = field(default=None, repr=False)
    integrator: integrators.Integrator = field(init=False, repr=False)

    def __post_init__(self) -> None:
        machine, truth = self.machine, self.truth
        checks.instance("machine", machine, Machine, "lc.LogisticMachine(2)")
        if not callable(truth):
            wanted = "a function of X, such as machine.at(w)"
            raise ValueError(f"truth must be {wanted}, not {truth!r}")
        d = machine.n_inputs
        if isinstance(truth, Teacher) and (taken := truth.machine.n_inputs) != d:
            raise ValueError(f"truth takes {taken} inputs, but machine takes {d}")
        if self.start is not None:
            vars(self)["start"] = checks.vector("start", self.start, machine.n_params)
        start, is_faithful = self._start()
        source = inputs.read(self.inputs, d)
        checks.weights("β times the weights", machine.beta * start)
        function = FunctionTruth(truth, machine.family)
        if not (isinstance(truth, Teacher) and truth.machine.family == machine.family):
            function.check(next(source.rules()).nodes[None])  # fail here, not later
        labels = truth if isinstance(truth, Teacher) else function
        kind = integrators.choose(machine, source)
        vars(self)["integrator"] = kind(machine, labels, source, start, is_faithful)

    def _start(self) -> tuple[Array, bool]:
        """Where the search for w* starts, and whether that is already w0."""
        machine, truth = self.machine, self.truth
        if self.start is not None and not machine.is_convex:
            return np.asarray(self.start), False
        if isinstance(truth, Teacher) and truth.machine == machine:
            return truth.params, True
        if machine.is_convex:
            return np.zeros(machine.n_params), False
        raise ValueError(
            "start is needed: the loss is not convex in w and the truth is not "
            "machine.at(w), so there may be several local minima"
        )

    @property
    def best_params(self) -> Array:
        """The best parameters w*, which are w0 for a faithful task."""
        return self.integrator.optimum.params.copy()

    @property
    def best_loss(self) -> float:
        """Their loss H*, which is H0 for a faithful task."""
        return self.integrator.optimum.moments.loss

    @property
    def accuracy(self) -> float:
        """The estimated relative error of H*, K* and G*.

        It is the difference between the two finest quadrature rules tried, and zero
        when inputs and labels are summed exactly.
        """
        return self.integrator.optimum.accuracy

    def sample(self, size: int, *, rng: Any = None) -> tuple[Array, Array]:
        """Draw examples, the paper's (2.3).

        Parameters
        ----------
        size : int
            The number t of examples.
        rng : int or numpy.random.Generator, optional

        Returns
        -------
        X : ndarray, shape (t, d)
        y : ndarray, shape (t,)
            Labels of the machine's family.
        """
        size = checks.count("size", size)
        memory.require(24 * size * (self.machine.n_inputs + 1), f"size = {size:,}")
        x, y = self.integrator.draw(checks.generator(rng), 1, size)
        return x[0].T.copy(), y[0].astype(self.machine.family.label_type)

    def excess_loss(self, w: ArrayLike) -> Array:
        """Integrate the generalization loss of w, and subtract H*.

        Parameters
        ----------
        w : array_like, shape (..., m)

        Returns
        -------
        ndarray, shape (...)
        """
        points, m = checks.weights("w", w), self.machine.n_params
        if points.shape[-1:] != (m,):
            raise ValueError(f"w must have shape (..., {m}), not {points.shape}")
        excess = self.integrator.excess(points.reshape(-1, m))
        return excess.reshape(points.shape[:-1])[()]
