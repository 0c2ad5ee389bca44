"""What the package needs to know about a likelihood.

With k outputs and t examples, outputs η have shape (..., k, t) and labels (..., t).
The leading axes broadcast, and the long axis comes last, where NumPy is fastest.
"""

from typing import Any

import numpy as np

from lcbook._families.distributions import Classes, Numbers, Outcomes
from lcbook._support import Array

#: Keeps the logarithm of a mixture's probability finite.
TINY = 1e-300


class Family:
    """A likelihood. A new one needs only `loss`, `derivatives` and `predict`.

    Every other method has a general default, to be overridden where that pays.
    """

    #: Whether the loss is convex in η. A linear machine then has one minimum at most.
    is_convex = False
    #: Whether labels are whole numbers, so that no loss is negative.
    is_discrete = False
    #: Whether the loss is linear in y, up to a term that is free of η.
    is_linear_in_y = False
    #: The number k of outputs. No change in them may leave p(y | η) unchanged.
    n_outputs = 1
    #: The labels, in the order of `outcomes`, if there are only a few.
    classes: Array | None = None

    @property
    def label_type(self) -> type:
        """The type in which users are given labels. Inside, they are floats."""
        return int if self.is_discrete else float

    def loss(self, eta: Array, y: Array) -> Array:
        """−log p(y | η), of shape (..., t)."""
        raise NotImplementedError

    def derivatives(self, eta: Array, y: Array) -> tuple[Array, Array, Array]:
        """The loss, and its derivatives in η: (..., t), (..., k, t), (..., k, k, t)."""
        raise NotImplementedError

    def predict(self, eta: Array) -> Any:
        """p(y | η) as a truth returns it: by default, a frozen SciPy distribution."""
        raise NotImplementedError

    def read(self, answer: Any, shape: tuple[int, ...]) -> Classes | Numbers:
        """Check what a truth returned for inputs of this shape."""
        return Numbers(answer, shape, repr(self), self.is_discrete)

    def check_labels(self, y: Array) -> None:
        """Raise a ValueError unless these finite numbers are all labels."""
        if self.classes is not None and not np.isin(y, self.classes).all():
            labels = ", ".join(f"{label:g}" for label in self.classes)
            raise ValueError(f"y must hold only {labels} for {self!r}")

    def margins(self, eta: Array, y: Array) -> Array:
        """Linear forms of η, (..., forms, t), as in `Objective.margins`.

        The default says that every example's loss rises in both directions.
        """
        return np.concatenate([eta, -eta], axis=-2)

    def sample(self, eta: Array, rng: np.random.Generator) -> Array:
        """Draw a label for each η."""
        return self.read(self.predict(eta), eta[..., 0, :].shape).sample(rng)

    def outcomes(self, eta: Array, n_nodes: int) -> Outcomes:
        """A rule for the mean over y, with at most `n_nodes` unless it is exact."""
        return self.read(self.predict(eta), eta[..., 0, :].shape).outcomes(n_nodes)

    def summed_loss(self, eta: Array, y: Array) -> Array:
        """The loss summed over the examples, to an absolute error of round-off."""
        return self.loss(eta, y).sum(axis=-1)

    def mean_loss(self, eta: Array, outcomes: Outcomes) -> Array:
        """The loss averaged over the outcomes, of shape (..., t)."""
        return outcomes.mean(lambda y: self.loss(eta, y))

    def mixture_loss(self, eta: Array, weights: Array, y: Array) -> Array:
        """−log Σ weight · p(y | η) over n draws, for r sets of weights and q labels.

        (b, n, k, t), (b, r, n), (q, b, 1, t) -> (q, b, r, t).
        """
        losses = self.loss(eta, y)
        least = losses.min(axis=-2, keepdims=True)
        return least - np.log(weights @ np.exp(least - losses) + TINY)

    def loss_of_mean(self, mean: Array, y: Array) -> Array:
        """The loss of a regressor that predicts this mean, for `Estimator`."""
        raise ValueError(f"{self!r} cannot score a predicted mean")

    def third(self, y: Array, first: Array, second: Array) -> Array | None:
        """The third derivative for k = 1, from the others; all have shape (..., t).

        It is optional, and adds one control variate.
        """
        return None


class ExponentialFamily(Family):
    """A family in which the losses of any two labels differ by a linear function of η.

    On normal inputs, a linear machine's loss is then an integral in k dimensions.
    """

    is_convex = True
    #: The label of `normal_loss`.
    base_label = 0.0

    def normal_loss(self, mean: Array, covariance: Array) -> Array:
        """The mean loss of `base_label`, up to a constant, for a normal η with k ≤ 2.

        (n, k), (n, k, k) -> (n,).
        """
        raise NotImplementedError
