"""Score a pilot's rows in each metric, both as fitted and as left out."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr

from lcbook._pilot.fit import Model
from lcbook._pilot.leave_out import LeftOut
from lcbook._support import Array

_PAIRED = 500  # rows of each class, for the AUC's gap


class Score(NamedTuple):
    """One metric. Its *gap* is the distance between the first two fields."""

    fitted: float  # on the training rows
    value: float  # to expect on new rows
    bound: float  # the best that the metric can be
    value_errors: Array  # (n,): each row's part in the value's sampling error
    gap_errors: Array  # (n,): and in the gap's


def score(model: Model, left: LeftOut, units: Array, scale: float) -> dict[str, Score]:
    """Return the metrics that suit the family. `scale` is that of a numeric outcome."""
    family, y = model.family, model.y
    both = model.outputs, model.outputs + left.shifts
    if not family.is_discrete:
        squares = np.array([(scale * (eta[0] - y)) ** 2 for eta in both])
        # The log loss is that of a normal prediction with the left-out variance.
        nats = (np.log(2 * np.pi * squares[1].mean()) + squares / squares[1].mean()) / 2
        return {"log_loss": _mean(nats, -np.inf), "mse": _mean(squares, 0)}
    # A gradient is a probability less its label's indicator, for all classes but one.
    # As in scikit-learn, the Brier score counts one of two classes, but all of more.
    gradients = model.gradients, family.derivatives(both[1], y)[1]
    brier = ((g**2).sum(0) + (len(g) > 1) * g.sum(0) ** 2 for g in gradients)
    scores = {"log_loss": _mean((family.loss(eta, y) for eta in both), 0)}
    scores["brier"] = _mean(brier, 0)
    return scores | ({"auc": _auc(model, left, units)} if len(both[0]) == 1 else {})


def _mean(fitted_and_left_out: Any, bound: float) -> Score:
    before, after = fitted_and_left_out
    errors = ((a - a.mean()) / len(a) for a in (after, after - before))
    return Score(float(before.mean()), float(after.mean()), bound, *errors)


def _auc(model: Model, left: LeftOut, units: Array) -> Score:
    """The AUC with both rows of each pair left out, with their units.

    Leaving out single rows would compare the outputs of different fits, and count
    moves of the intercept, to which the AUC is blind.
    """
    eta, y = model.outputs[0].round(9), model.y  # equal rows must tie exactly
    order, (wins, gap_errors) = np.argsort(eta), np.zeros((2, len(y)))
    positive, negative = order[y[order] > 0], order[y[order] < 0][::-1]
    for own, other, sign in [(positive, negative, 1), (negative, positive, -1)]:
        keys, ranked = sign * eta[own], sign * eta[other[::-1]]
        below = ranked.searchsorted(keys, "left") + ranked.searchsorted(keys, "right")
        fitted = below.mean() / (2 * len(other))
        wins[own] = (below / (2 * len(other)) - fitted) / len(own)

    # Evenly spaced rows of each class are enough for the gap.
    places = (np.arange(_PAIRED) + 0.5) / _PAIRED
    i, j = (a[np.unique((places * len(a)).astype(int))] for a in (positive, negative))
    # Without its unit, the whitened weights move by the unit's sum of z (g + Wδ).
    weights = model.gradients[0] + model.curvatures[0, 0] * left.shifts[0]
    rows = np.flatnonzero(np.isin(units, units[np.r_[i, j]], kind="table"))
    sums = np.zeros((units.max() + 1, len(model.params)))
    np.add.at(sums, units[rows], model.features.T[rows] * weights[rows, None])
    zi, zj = (model.features.T[rows] @ left.whitener.T for rows in (i, j))
    di, dj = (sums[units[rows]] @ left.whitener.T for rows in (i, j))
    change = np.vecdot(zi, di)[:, None] - np.vecdot(zj, dj) + zi @ dj.T - di @ zj.T
    distances = np.vecdot(zi, zi)[:, None] + np.vecdot(zj, zj) - 2 * zi @ zj.T
    # Few pairs of a long table swap places. Blurring each by a quarter of its standard
    # error counts the near misses too, which steadies the gap and hardly biases it.
    blur, lead = np.sqrt(np.abs(distances)) / 4 + 1e-7, eta[i, None] - eta[j]
    swaps = ndtr(lead / blur) - ndtr((lead + change) / blur)
    gap = max(swaps.mean(), 0)
    gap_errors[i] = (swaps.mean(axis=1) - gap) / len(i)
    gap_errors[j] = (swaps.mean(axis=0) - gap) / len(j)
    # A weak signal's gap varies inversely with its strength, and so shares that error.
    gap_errors -= wins * gap / max(fitted - 0.5, 1e-9)
    return Score(float(fitted), float(fitted - gap), 1, wins, gap_errors)
