"""Extrapolation of a scaled learning curve to infinitely many examples."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from lcbook._support import Array

_TOLERANCE = 4  # in units of the error


@dataclass(frozen=True)
class Limit:
    """An extrapolated ``value`` and its ``error``.

    If ``fits`` is false the points do not follow a series in 1/t, and the limit neither
    agrees with a claim nor rejects one.
    """

    value: float
    error: float
    fits: bool = True

    def agrees(self, claim: float) -> bool:
        """Whether ``claim`` lies within four errors of the value."""
        gap = abs(self.value - float(claim))
        return self.fits and bool(gap <= _TOLERANCE * self.error)

    def rejects(self, claim: float, *others: float) -> bool:
        """Whether every claim lies more than four errors from the value."""
        gaps = [abs(self.value - float(c)) for c in (claim, *others)]
        return self.fits and all(gap > _TOLERANCE * self.error for gap in gaps)

    def verdict(self, claim: float) -> str:
        """The words between the limit and the claim in a sentence."""
        if not self.fits:
            return "is too unsettled to compare with"
        return "agrees with" if self.agrees(claim) else "differs from"

    def __repr__(self) -> str:
        # One digit of the error, or two when the first is a 1.
        digits = max(0, -math.floor(math.log10(max(self.error, 2e-9) / 1.95)))
        return f"{self.value:z.{digits}f} ± {self.error:.{digits}f}"


def extrapolate(
    sizes: ArrayLike,
    values: ArrayLike,
    errors: ArrayLike,
    powers: Sequence[float] = (1, 2),
) -> Limit:
    """Fit ``values = limit + sum(c[p] / sizes**p)`` by weighted least squares.

    Parameters
    ----------
    sizes, values, errors : array_like, shape (n,)
        At least four distinct sizes t, the scaled excess at each, and its standard
        error. The values are taken to be independent.
    powers : sequence of float
        The powers of 1/t in the fit; at most n - 2 of them.

    Returns
    -------
    Limit
        Its ``error`` adds, in quadrature, the standard error of the fit and the shift
        from dropping the smallest size, which stands for the terms left out. That
        shift would also hide a curve with no limit, so the fit is tested: it fails if
        the points miss it by more than chance allows (χ², at 1e-4), and a slower term,
        such as log t, explains the miss better than the series' next term does.

    Examples
    --------
    >>> import numpy as np
    >>> from lcbook.book import extrapolate
    >>> t = np.array([50, 100, 200, 400, 800])
    >>> limit = extrapolate(t, 1 + 6 / t, np.full(5, 0.003))
    >>> limit, limit.agrees(1), limit.rejects(0.5, 1.5)
    (1.000 ± 0.003, True, True)
    """
    t, y, se = (np.asarray(a, dtype=float) for a in (sizes, values, errors))
    if t.ndim != 1 or not t.shape == y.shape == se.shape:
        raise ValueError("sizes, values and errors must be 1-D and equally long")
    if not np.isfinite(y).all():
        raise ValueError("values must be finite")
    for name, a in [("sizes", t), ("errors", se), ("powers", np.asarray(powers))]:
        if not (np.isfinite(a) & (a > 0)).all():
            raise ValueError(f"{name} must be positive and finite")
    needed = max(4, len(powers) + 2)
    if len(set(t)) < max(needed, t.size):
        raise ValueError(f"sizes must be {needed} or more distinct numbers")

    u = t.min() / t
    series = [u**power for power in (0, *powers)]

    def fit(terms: list[Array], keep: Array = t > 0) -> tuple[float, float, float]:
        """The constant term, its standard error, and χ²."""
        design, target = (np.array(terms) / se).T[keep], (y / se)[keep]
        solver = np.linalg.pinv(design)
        misfit = np.sum((design @ (solver @ target) - target) ** 2)
        return solver[0] @ target, math.hypot(*solver[0]), misfit

    value, error, misfit = fit(series)
    fits = chdtrc(t.size - len(series), misfit) > 1e-4
    if not fits and len(powers):
        # With only one point to spare, the rivals compete for the last term's place.
        *kept, last = [*series, u ** (max(powers) + 1)][: t.size - 1]
        slower = np.log(u), u ** (min(powers) / 2)
        fits = all(fit([*kept, last])[2] < fit([*kept, term])[2] for term in slower)
    shift = fit(series, t > t.min())[0] - value
    return Limit(float(value), math.hypot(error, shift), bool(fits))
