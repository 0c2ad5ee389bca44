"""What a simulation gives a learner, and what it gets back."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lcbook._families.distributions import Outcomes
from lcbook._machines.base import Machine
from lcbook._machines.samples import SampleExpansion, Samples
from lcbook._support import Array, NoFitError


class Learner:
    """The base class of a learner. Give a subclass a method `fit`.

    `simulate_curve` then finds its curve, with error bars, workers and a progress bar.
    The learner is never shown w*, and chooses its own start. For speed, define
    `fit_batch` too or instead. Whichever of the two is defined in the more derived
    class is used, so an overridden `fit` is always honoured.

    Examples
    --------
    A learner that wastes half of its examples has twice the excess loss.

    >>> import lcbook as lc
    >>> class Half(lc.Learner):
    ...     def fit(self, machine, X, y):
    ...         half = len(y) // 2
    ...         return lc.MaxLikelihood().fit(machine, X[:half], y[:half])
    >>> machine = lc.LogisticMachine(2)
    >>> task = lc.Task(machine, machine.at([1.0, 0.0]))
    >>> curve = lc.simulate_curve(task, Half(), [200], n_trials=500, rng=0)
    >>> (200 * curve.gen_excess).round()
    array([2.])
    """

    def fit(self, machine: Machine, X: Array, y: Array) -> ArrayLike:
        """Choose the parameters for one sample.

        Parameters
        ----------
        machine : LinearMachine or SymbolicMachine
        X : ndarray, shape (t, d)
        y : ndarray, shape (t,)
            Labels of the machine's family. Both arrays are the learner's to change.

        Returns
        -------
        array_like, shape (m,)

        Raises
        ------
        NoFitError
            To count the trial as failed, and leave it out of the mean.
        """
        raise NotImplementedError(f"{type(self).__name__} has no method fit")

    def fit_batch(self, machine: Machine, X: Array, y: Array) -> ArrayLike:
        """Do the same for b samples at once.

        If it raises `NoFitError`, it is called again for each sample alone.

        Parameters
        ----------
        machine : LinearMachine or SymbolicMachine
        X : ndarray, shape (b, t, d)
        y : ndarray, shape (b, t)

        Returns
        -------
        array_like, shape (b, m)
        """
        return np.array([self.fit(machine, *pair) for pair in zip(X, y, strict=True)])


class Batch(NamedTuple):
    """The samples of b trials."""

    machine: Machine
    x: Array  # (b, d, t)
    y: Array  # (b, t)
    objective: Samples
    best_params: Array  # (b, m): w*, where the package's own searches start
    at_best: SampleExpansion
    rng: np.random.Generator


class Prediction(NamedTuple):
    """What was learned in b consecutive trials."""

    params: Array | None  # (b, m), or None if it is not built on the machine
    training_loss: Array  # (b,): summed over the sample, and NaN if there is no fit
    #: Unless it predicts as the machine does at `params`: its loss (b, n) at inputs
    #: (b, d, n), averaged over outcomes (q, b, n).
    loss: Callable[[Array, Outcomes], Array] | None = None
    effective_size: Array | float = np.inf  # of a posterior's draws


class Trainer(Learner):
    """A learner that the simulation can run."""

    #: A trial's cost in Python, as a count of numbers. It keeps jobs short.
    overhead = 0
    #: How many of the usual chunks of trials it takes at once.
    chunks = 1
    #: At how many parameters it evaluates each example at once.
    n_points = 1

    def train(self, batch: Batch) -> Iterator[Prediction]:
        """Learn from every sample, in one or more blocks of trials."""
        raise NotImplementedError


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Name the learner in any error from a reader's code."""
    try:
        yield
    except NoFitError:
        raise
    except Exception as error:
        raise ValueError(f"{name} failed: {type(error).__name__}: {error}") from error
