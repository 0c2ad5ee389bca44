"""The label's distribution at many inputs: how to draw from it, and average over it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from lcbook._numerics import scipy_distributions as scipy
from lcbook._numerics.quadrature import normal_grid
from lcbook._support import Array


class Outcomes(NamedTuple):
    """A rule for the mean over y. Both arrays broadcast to (q, ..., t)."""

    labels: Array
    weights: Array

    def mean(self, function: Callable[[Array], Array]) -> Array:
        terms = (weight * function(y) for y, weight in zip(*self, strict=True))
        return np.asarray(sum(terms))


class Classes(NamedTuple):
    """A few labels, with probabilities (classes, ..., t)."""

    labels: Array
    probabilities: Array

    def sample(self, rng: np.random.Generator) -> Array:
        below = np.cumsum(self.probabilities[:-1], axis=0)
        return self.labels[(1 - rng.random(below.shape[1:]) > below).sum(axis=0)]

    def outcomes(self, n_nodes: int) -> Outcomes:
        axes = tuple(range(1, self.probabilities.ndim))
        return Outcomes(np.expand_dims(self.labels, axes), self.probabilities)


@dataclass(frozen=True, eq=False)
class Numbers:
    """A SciPy distribution whose parameters have the shape of the labels."""

    distribution: Any
    shape: tuple[int, ...]
    family: str
    counts: bool

    def __post_init__(self) -> None:
        each, least = self.distribution, np.array(np.nan)
        with suppress(AttributeError, TypeError, ValueError):
            least = np.broadcast_to(each.support()[0], self.shape)
        valid = not np.isnan(least).any()
        if valid and self.counts:
            is_whole = least.min() >= 0 and not (least % 1).any()
            valid = is_whole and scipy.is_discrete(each)
        if not valid:
            example = "poisson(np.exp(X[:, 0]))" if self.counts else "norm(X[:, 0], 2)"
            raise ValueError(
                f"for {self.family}, truth(X) must be a frozen scipy.stats distribution"
                f"{' of the counts 0, 1, 2, …' * self.counts} with valid parameters of "
                f"shape (n,), such as scipy.stats.{example}"
            )

    def sample(self, rng: np.random.Generator) -> Array:
        return scipy.draw(self.distribution, self.shape, rng)

    def outcomes(self, n_nodes: int) -> Outcomes:
        each, axes = self.distribution, tuple(range(1, len(self.shape) + 1))
        if scipy.is_discrete(each):
            # Every count, or evenly spaced ones where they are too many.
            scipy.require_light_tail("truth(X)", each, 1024)
            tails = np.multiply.outer([1e-13, 1 - 1e-13], np.ones(self.shape))
            low, high = scipy.quantile(each, tails)
            stride = np.ceil((high - low + 1) / n_nodes)
            steps = np.arange(np.max((high - low) // stride) + 1)
            counts = low + np.multiply.outer(steps, stride)
            chances = np.where(counts <= high, each.pmf(counts), 0)
            return Outcomes(counts, chances / chances.sum(axis=0))
        z, weights = (np.expand_dims(a, axes) for a in normal_grid(n_nodes))
        labels = np.broadcast_to(scipy.from_normal(each, z), (n_nodes, *self.shape))
        return Outcomes(labels, np.broadcast_to(weights, labels.shape))
