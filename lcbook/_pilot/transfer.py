"""Carry the excess loss over to a metric, with its uncertainty.

The same error in the weights causes every metric's gap and every metric's excess. So
a metric's excess is taken to be that in nats, times the ratio of the two gaps.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from lcbook._pilot.excess import Excess
from lcbook._pilot.metrics import Score
from lcbook._support import Array


class Line(NamedTuple):
    """A metric's forecast is ``floor + slope * excess``."""

    floor: float
    slope: float
    interval: tuple[float, float]  # 95%, for the floor
    factors: tuple[float, float] = (1, 1)  # 95%, for a gain, from the gap's error alone
    room: float = np.inf  # the largest gain that the metric's bound allows


def transfer(score: Score, nats: float, excess: Excess, units: Array, df: int) -> Line:
    """Take the log loss's gap, and the degrees of freedom of the errors."""
    n, now, sign = excess.n, float(excess(excess.n)), -1 if score.bound == 1 else 1
    gap, room = abs(score.value - score.fitted), abs(score.value - score.bound)
    slope, quantile = sign * min(gap / nats, room / now), stdtrit(df, 0.975)
    of_value, of_gap = (np.bincount(units, errors) for errors in score[-2:])
    unbiased, floor = len(of_gap) / (len(of_gap) - 1), score.value - slope * now
    # The floor's error is that of a mean over the units, plus the fit's (m − χ²)/2n.
    chi_squared = slope**2 * excess.noise * excess.shares.sum() / (2 * n**2)
    margin = quantile * np.sqrt(unbiased * (of_value @ of_value) + chi_squared)
    least, most = sorted([score.bound, sign * np.inf])
    low, high = np.clip([floor - margin, floor + margin], least, most).tolist()
    error = np.sqrt(unbiased * (of_gap @ of_gap))
    size = max(gap, error, 1e-300)
    factor = np.exp(quantile * error / size)
    # A pilot can miss the rare units that weigh most, so allow for one more of them.
    factors = 1 / factor, factor * (1 + of_gap.max() / size)
    return Line(floor, slope, (low, high), factors, room)
