"""The excess loss at t rows, as a pilot of n rows implies it (Chapter 13).

Take the eigenvectors of the pilot's summed Hessian, with eigenvalues s. With the
penalty λ, the data's share in the fit along one of them is h = s / (s + λ) now, and
h_t = ts / (ts + nλ) at t rows. If w is the best machine's weight along it,

    excess(t) = (1 + cn/t) Σ [r h_t² + λw² h_t (1 − h_t)] / 2t.

The two terms are variance and squared bias. The noise r is 1 for a faithful machine,
and c corrects for a small sample. With no penalty this is m*/2t + b/t².
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.special import softmax

from lcbook._pilot.fit import Model
from lcbook._pilot.leave_out import LeftOut
from lcbook._support import Array

_RATIOS = np.exp(np.linspace(-16, 16, 65))[:, None]


class Excess(NamedTuple):
    """The formula above. Every method takes sizes t of any shape, ``inf`` included.

    The posterior of λw² in the d directions is a mixture, with one part for each ρ.
    """

    n: int
    shares: Array  # (d,): h
    noise: float  # r
    correction: float  # c
    chances: Array  # (parts,)
    means: Array  # (parts, d)
    variances: Array  # (parts, d)

    def __call__(self, t: Any) -> Any:
        return np.add(*self._terms(t)).sum(axis=-1)

    def second_term(self, t: Any) -> Any:
        """The part of the excess that the correction adds."""
        return self(t) * self.correction * self.n / (t + self.correction * self.n)

    def uncertainty(self, t: Any) -> Any:
        """Half the width of a 95% interval for the gain, if r were known.

        It adds in quadrature the posterior's spread and the whole correction, which
        stands for the terms left out.
        """
        slopes = self._factors(self.n)[1] - self._factors(t)[1]
        between = (slopes @ (self.means - self.chances @ self.means).T) ** 2
        variance = (slopes**2 @ self.variances.T + between) @ self.chances
        correction = self.second_term(self.n) - self.second_term(t)
        return np.hypot(1.96 * variance**0.5, correction)

    def scatter(self, t: Any) -> Any:
        """The standard deviation of one study's gain, if it keeps its first n rows.

        In each direction the errors at n and t rows are normal, with squared
        correlation n/t or t/n, and the excess is the sum of their squares.
        """
        (v, b), (vt, bt) = self._terms(self.n), self._terms(t)
        shared = (np.minimum(t, self.n) / np.maximum(t, self.n))[..., None]
        squares = 2 * (v**2 + vt**2 - 2 * shared * v * vt)
        products = 4 * (b * v + bt * vt - 2 * np.sqrt(shared * b * v * bt * vt))
        return np.sqrt(np.maximum(np.sum(squares + products, axis=-1), 0))

    def _factors(self, t: Any) -> tuple[Array, Array]:
        """What multiplies r and λw² in each direction."""
        ratio = self.n / np.asarray(t, float)[..., None]
        share = self.shares / (self.shares + (1 - self.shares) * ratio)
        common = share * (1 + self.correction * ratio) * ratio / (2 * self.n)
        return common * share, common * (1 - share)

    def _terms(self, t: Any) -> tuple[Array, Array]:
        variance, bias = self._factors(t)
        return variance * self.noise, bias * (self.chances @ self.means)


def two_terms(n: int, m: int, effective: float, b: float) -> Excess:
    """The curve effective/2t + b/t²."""
    c, zeros = 2 * b / (n * effective), np.zeros((1, m))
    return Excess(n, np.ones(m), effective / m, c, np.ones(1), zeros, zeros)


def estimate_excess(model: Model, left: LeftOut, dispersion: float) -> Excess:
    """Read the curve from a fit, whose losses over `dispersion` are in nats.

    A fitted √λ w is normal with mean h √λ w and variance r h (1 − h). The true ones
    share the prior N(0, rρ). The penalty is the best one if ρ = 1, and the prior on ρ
    makes ρ / (1 + ρ) uniform.
    """
    (k, n), (h, fitted) = model.outputs.shape, _spectrum(model)
    shares = np.append(h, np.ones_like(model.params)[~model.precision.any(axis=0)])
    # For least squares, a residual times its left-out twin has mean r.
    r = np.sum(model.gradients * left.shifts) / shares.sum() / dispersion
    # New rows have more leverage than the pilot's own. A few rows may at most double
    # the factor that rows of equal leverage would give.
    c = min(left.leverage / shares.sum(), 2 / max(1 - shares.sum() / (k * n), 1e-9)) - 1

    spread, squares = r * h * (h * _RATIOS + 1 - h), fitted**2 / dispersion
    deviance = np.sum(np.log(spread) + squares / spread, axis=1, keepdims=True)
    chances = softmax(np.log(_RATIOS / (1 + _RATIOS) ** 2) - deviance / 2)[:, 0]
    slope = r * h * _RATIOS / spread  # of the posterior mean, in the fitted weight
    v, squares = slope * r * (1 - h), slope**2 * squares
    free = [(0, 0), (0, len(shares) - len(h))]
    moments = (np.pad(a, free) for a in (squares + v, 2 * v * (v + 2 * squares)))
    return Excess(n, shares, r, max(c, 0), chances, *moments)


def _spectrum(model: Model) -> tuple[Array, Array]:
    """Return h and the fitted √λ w, in each penalized direction that rows inform."""
    if not (held := model.precision.any(axis=0)).any():
        return np.empty(0), np.empty(0)
    K, P = model.hessian, model.precision[held][:, held]
    # Letting the intercepts follow the weights is the same as centring the features.
    follow = K[held][:, ~held] @ np.linalg.solve(K[~held][:, ~held], K[~held][:, held])
    values, vectors = eigh(K[held][:, held] - follow, P)  # s/λ
    keep = values > 1e-12 * np.trace(K) / P[0, 0]
    return (values / (1 + values))[keep], (model.params[held] @ P @ vectors)[keep]
