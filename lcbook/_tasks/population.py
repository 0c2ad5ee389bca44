"""The generalization loss, and its derivatives, on one quadrature rule."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lcbook._families.distributions import Outcomes
from lcbook._machines.base import Machine
from lcbook._machines.samples import Outputs, SampleExpansion, chain_rule
from lcbook._numerics.matrices import gram
from lcbook._numerics.objective import Objective
from lcbook._numerics.quadrature import Rule
from lcbook._support import Array


class Moments(NamedTuple):
    loss: float  # L = −E l
    score: Array  # E ∇l
    score_cov: Array  # G = E ∇l ∇lᵀ
    hessian: Array  # K = −E ∇∇l
    scale: float  # what an error in L is relative to; a density's L can be zero


class Population(Objective):
    """A rule over the inputs, and at each of its n nodes a rule over the label.

    The outcomes have shape (q, 1, n). As an objective it is a batch of one, L(w).
    """

    def __init__(self, machine: Machine, rule: Rule, outcomes: Outcomes) -> None:
        self.machine, self.rule, self.outcomes = machine, rule, outcomes
        self.is_convex, self.n_nodes = machine.is_convex, len(rule.weights)
        self.least_loss = 0.0 if machine.family.is_discrete else -np.inf

    def expand(self, w: Array) -> SampleExpansion:
        at = self._outputs(w)
        return chain_rule(at, self._averages(at.eta)[:3])

    def margins(self, directions: Array) -> Array:
        eta = self.machine.outputs(directions, self.rule.nodes[None])
        forms = [
            self.machine.family.margins(eta, y) * (weight > 0)
            for y, weight in zip(*self._condensed, strict=True)
        ]
        return np.concatenate(forms, axis=2).reshape(*directions.shape[:2], -1)

    def moments(self, w: Array) -> Moments:
        with np.errstate(all="ignore"):
            at = self._outputs(w[None])
            *terms, squares = self._averages(at.eta)
            sums, score_cov = chain_rule(at, terms), gram(at.slopes, squares)[0]
        if not (np.isfinite(sums.hessian).all() and np.isfinite(score_cov).all()):
            raise _failure(w)
        hessian = (sums.hessian[0] + sums.hessian[0].T) / 2
        loss = float(sums.loss[0])
        scale = max(abs(loss), 1e-300 if self.machine.family.is_discrete else 1)
        return Moments(loss, sums.score[0], score_cov, hessian, scale)

    def loss(self, w: Array) -> Array:
        """L at each row of w, up to a constant."""
        nodes, weights = self.rule
        losses = np.empty(len(w))
        block = max(1, 2**16 // len(weights))
        for i in range(0, len(w), block):
            eta = self.machine.outputs(w[None, i : i + block], nodes[None])[0]
            each = self.machine.family.mean_loss(eta, self._condensed)
            losses[i : i + block] = each @ weights
            if not (np.isfinite(losses[i : i + block]).all() or np.isfinite(eta).all()):
                raise _failure(w[i + np.isfinite(eta).all(axis=(1, 2)).argmin()])
        return losses

    def examples(self, w: Array) -> Iterator[tuple[Array, Array, SampleExpansion]]:
        """Each example as a sample of one, in blocks: chances, labels, losses at w."""
        labels, chances = (a[:, 0] for a in np.broadcast_arrays(*self.outcomes))
        chances = chances * self.rule.weights
        which, block = np.argwhere(chances), max(16, 2**17 // len(w) ** 2)
        for i in range(0, len(which), block):
            label, node = which[i : i + block].T
            x, y = self.rule.nodes.T[node, :, None], labels[label, node, None]
            at = self.machine.objective(x, y).expand(np.tile(w, (len(y), 1)))
            yield chances[label, node], y, at

    def _outputs(self, w: Array) -> Outputs:
        labels = self.outcomes.labels[0]
        return self.machine.objective(self.rule.nodes[None], labels).outputs(w)

    def _averages(self, eta: Array) -> list[Array]:
        """Each node's share of the loss, two derivatives, and the first's square."""
        sums: list[Array] = [np.zeros(1)] * 4
        for y, weight in zip(*self.outcomes, strict=True):
            loss, first, second = self.machine.family.derivatives(eta, y)
            terms = loss, first, second, first[:, None] * first[:, :, None]
            sums = [a + weight[0] * term for a, term in zip(sums, terms, strict=True)]
        return [a * self.rule.weights for a in sums]

    @cached_property
    def _condensed(self) -> Outcomes:
        """Fewer outcomes, if that changes L only by a constant."""
        if not self.machine.family.is_linear_in_y:
            return self.outcomes
        mean = self.outcomes.mean(np.asarray)[None]
        return Outcomes(mean, np.ones_like(mean))


def _failure(w: Array) -> ValueError:
    return ValueError(
        "The integral over the inputs failed: for some of them f, the loss or their "
        f"derivatives are not finite at w = {w.tolist()}. Write f so that it holds "
        "far out, or bound the inputs."
    )
