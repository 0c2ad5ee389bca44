"""Learners that predict from the posterior, which they reach by importance sampling."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lcbook._families.base import Family
from lcbook._families.distributions import Outcomes
from lcbook._learners.base import Batch, Prediction, Trainer
from lcbook._learners.likelihood import minimize
from lcbook._machines.base import Machine
from lcbook._numerics import importance
from lcbook._support import Array, checks


class _Draws(NamedTuple):
    """n weighted draws from each of b posteriors, at some t inputs."""

    family: Family
    eta: Array  # (b, n, k, t)
    weights: Array  # (b, 3, n), as `importance.normalize` gives them


@dataclass(frozen=True, kw_only=True)
class _PosteriorLearner(Trainer):
    prior_sd: float = 3.0
    n_draws: int = 256

    def __post_init__(self) -> None:
        prior_sd = checks.moderate("prior_sd", self.prior_sd)
        n_draws = checks.count("n_draws", self.n_draws, least=32)
        if n_draws.bit_count() > 1:
            raise ValueError(f"n_draws must be a power of two, not {n_draws}")
        vars(self).update(prior_sd=prior_sd, n_draws=n_draws, n_points=n_draws)

    def train(self, batch: Batch) -> Iterator[Prediction]:
        (n_trials, size), precision = batch.y.shape, self.prior_sd**-2
        fit = minimize(batch.objective, batch.best_params, batch.at_best, precision)
        proposal = importance.propose(fit.params, fit.hessian, self.n_draws, batch.rng)
        block = max(1, 2**17 // (self.n_draws * max(size, 128)))
        for i in range(0, n_trials, block):
            parts = (a[i : i + block] for a in (batch.x, batch.y, *proposal))
            yield self._weigh(batch.machine, *parts)

    def _weigh(
        self, machine: Machine, x: Array, y: Array, w: Array, log_density: Array
    ) -> Prediction:
        """Weigh the draws w by prior times likelihood over proposal density."""
        family, eta = machine.family, machine.outputs(w, x)
        with np.errstate(all="ignore"):
            loss = family.summed_loss(eta, y[:, None])
        if (undefined := ~np.isfinite(loss)).any():
            raise ValueError(
                "Bayes and Gibbs need a finite loss wherever the prior reaches, "
                f"but it is not finite at w = {w[undefined][0].round(3).tolist()}"
            )
        log_prior = -np.vecdot(w, w) / (2 * self.prior_sd**2)
        weights = importance.normalize(log_prior - loss - log_density)

        def mean_loss(x: Array, outcomes: Outcomes) -> Array:
            draws = _Draws(family, machine.outputs(w, x), weights)
            each = Outcomes(*(a[:, :, None] for a in outcomes))
            return importance.jackknife(self._mean_loss(draws, each))

        terms = self._training_loss(_Draws(family, eta, weights), y, loss)
        training_loss, whole = importance.jackknife(terms).sum(axis=1), weights[:, 0]
        mean, effective_size = (whole[:, None] @ w)[:, 0], 1 / np.vecdot(whole, whole)
        return Prediction(mean, training_loss, mean_loss, effective_size)

    def _mean_loss(self, draws: _Draws, outcomes: Outcomes) -> Array:
        """The loss (b, 3, t), averaged over outcomes (q, b, 1, t)."""
        raise NotImplementedError

    def _training_loss(self, draws: _Draws, y: Array, summed: Array) -> Array:
        """The terms (b, 3, ·) of the training loss, given each draw's own (b, n)."""
        return self._mean_loss(draws, Outcomes(y[None, :, None], np.ones(1)))


@dataclass(frozen=True, kw_only=True)
class Bayes(_PosteriorLearner):
    """Predict with the posterior's average of p(y | x, w), the paper's (5.1).

    The true posterior is reached by importance sampling around the mode nearest w*.
    Another mode is missed, which is harmless if it is a symmetric copy.

    Parameters
    ----------
    prior_sd : float, default 3
        The prior is N(0, prior_sd² I).
    n_draws : int, default 256
        Draws for each trial: a power of two, at least 32.

    Examples
    --------
    >>> import lcbook as lc
    >>> lc.Bayes(prior_sd=1)
    Bayes(prior_sd=1.0, n_draws=256)
    """

    def _mean_loss(self, draws: _Draws, outcomes: Outcomes) -> Array:
        losses = draws.family.mixture_loss(draws.eta, draws.weights, outcomes.labels)
        return (outcomes.weights * losses).sum(axis=0)


@dataclass(frozen=True, kw_only=True)
class Gibbs(_PosteriorLearner):
    """Predict with one machine drawn from the posterior.

    A trial reports the posterior's average of that machine's loss, which has the
    same mean as one draw's loss and less noise. The sampling is that of `Bayes`.

    Parameters
    ----------
    prior_sd : float, default 3
        The prior is N(0, prior_sd² I).
    n_draws : int, default 256
        Draws for each trial: a power of two, at least 32.

    Examples
    --------
    >>> import lcbook as lc
    >>> lc.Gibbs(n_draws=1024)
    Gibbs(prior_sd=3.0, n_draws=1024)
    """

    def _mean_loss(self, draws: _Draws, outcomes: Outcomes) -> Array:
        return draws.weights @ draws.family.mean_loss(draws.eta, outcomes)

    def _training_loss(self, draws: _Draws, y: Array, summed: Array) -> Array:
        return draws.weights @ summed[..., None]
