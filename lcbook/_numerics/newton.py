"""A guarded Newton method that minimizes a batch of losses, and says which it can.

Plain Newton steps overshoot on ordinary samples, so a step that raises the loss is
shortened. A small gradient does not show that a minimum exists, because the gradient
also vanishes as the parameters run off. So each kind of loss has its own test.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from lcbook._numerics.matrices import SINGULAR, is_definite, unit_diagonal
from lcbook._numerics.objective import Expansion, Objective
from lcbook._numerics.separation import has_minimum
from lcbook._support import Array

_MAX_STEPS, _TOLERANCE = 200, 1e-6
# From a decrement at the tolerance, one last step leaves about this share of it.
_FLAT = 1e-5


class Fit(NamedTuple):
    params: Array  # (b, m)
    loss: Array  # (b,)
    hessian: Array  # (b, m, m), before the last step
    exists: Array  # (b,): whether params is a finite, isolated minimum


class _Step(NamedTuple):
    direction: Array
    decrement: Array  # sᵀH⁻¹s, which is twice the loss still to be gained
    longest: Array  # the largest fraction of the step worth trying
    converged: Array
    diverged: Array  # known to have no minimum


def descend(objective: Objective, w: Array, tolerance: float) -> Fit:
    """Minimize each loss from its own row of w, of shape (b, m).

    The last step is taken from a decrement below `tolerance`. A minimum counts only if
    that step proves it.
    """
    result = _iterate(objective, w, None, tolerance, _FLAT * tolerance)[0]
    result.exists[:] &= not objective.is_convex or is_definite(result.hessian)
    return result


def minimize(objective: Objective, w: Array, at: Expansion | None = None) -> Fit:
    """Minimize samples' summed losses from w, where `at` is their expansion, if known.

    Where the last step proves nothing about a convex loss, a linear program decides.
    """
    result, diverged = _iterate(objective, w, at, _TOLERANCE, _FLAT * _TOLERANCE)
    if not objective.is_convex:
        return result
    converged = result.exists.copy()
    result.exists[:] &= is_definite(result.hessian)
    axes = np.eye(w.shape[1])[None]
    unsure = np.flatnonzero(~result.exists & ~diverged)
    forms = (objective.take(slice(i, i + 1)).margins(axes)[0] for i in unsure)
    bounded = unsure[list(map(has_minimum, forms))]
    result.exists[bounded] = converged[bounded]
    if len(stalled := bounded[~converged[bounded]]):
        # The start was too far out, or the minimum is very flat. Begin at zero and go
        # on to the end. A minimum that round-off still hides counts as none.
        rest, origin = objective.take(stalled), np.zeros_like(w[stalled])
        again = _iterate(rest, origin, None, _TOLERANCE, flat=0)[0]
        for whole, part in zip(result, again, strict=True):
            whole[stalled] = part
    return result


@cache
def _keep_freed_memory() -> None:
    """Stop glibc from handing each step's working arrays back to the system.

    It keeps freed blocks only up to the size of the largest freed so far. Without this
    untouched block, page faults take half the time of a batch of small fits.
    """
    np.empty(30_000_000, dtype=np.uint8)


@np.errstate(all="ignore")  # a wild step may overflow; it is then rejected
def _iterate(
    objective: Objective, w: Array, at: Expansion | None, tolerance: float, flat: float
) -> tuple[Fit, Array]:
    """Iterate, dropping each trial from the batch when its outcome is known."""
    _keep_freed_memory()
    at = at or objective.expand(w)
    loss, score, hessian = at.loss, at.score, at.hessian
    units = None if objective.is_convex else at.units()
    result = Fit(w.copy(), loss.copy(), hessian.copy(), np.zeros(len(w), dtype=bool))
    diverged = np.zeros(len(w), dtype=bool)
    active: Array = np.arange(len(w))
    fraction: Array = np.ones(len(w))
    for steps_left in reversed(range(_MAX_STEPS)):
        here = Expansion(loss, score, hessian)
        if units is None:
            step = _convex_step(here, objective, tolerance)
        else:
            step = _general_step(here, np.abs(w) + units, tolerance)
        direction, fraction = step.direction, np.minimum(fraction, step.longest)
        done = step.converged | step.diverged | ~(step.decrement > flat)
        done |= steps_left == 0
        if done.any():
            trials, last = active[done], step.converged[done]
            result.params[trials] = w[done] + last[:, None] * direction[done]
            result.loss[trials] = loss[done] - last * step.decrement[done] / 2
            result.hessian[trials] = hessian[done]
            result.exists[trials], diverged[trials] = last, step.diverged[done]
            if done.all():
                break
            objective = objective.take(~done)
            active, fraction, direction, w, loss, score, hessian = (
                a[~done] for a in (active, fraction, direction, w, loss, score, hessian)
            )
        new_w = w + fraction[:, None] * direction
        at = objective.expand(new_w)
        new = new_w, at.loss, at.score, at.hessian
        worse = ~(at.loss <= loss + 1e-12 * np.abs(loss))
        worse |= ~np.isfinite(at.hessian).all(axis=(1, 2))
        if worse.any():
            for proposed, kept in zip(new, (w, loss, score, hessian), strict=True):
                proposed[worse] = kept[worse]
        w, loss, score, hessian = new
        fraction = np.where(worse, fraction / 3, 1.0)
    return result, diverged


def _convex_step(at: Expansion, objective: Objective, tolerance: float) -> _Step:
    """Take Newton's step, and read from it a proof that a minimum exists or does not.

    The equation for the step says that a weighted sum of the margins is zero. If the
    step raises no margin by much, those weights are positive, so no direction can raise
    some margins and lower none. If it lowers no margin, it is itself such a direction.
    """
    # One singular matrix would stop the whole batch. Nudging the diagonal at the
    # level of round-off prevents that, and cannot move the point of zero score.
    identity = np.eye(at.score.shape[1])
    nudged = at.hessian * (1 + 1e-14 * identity) + 1e-200 * identity
    direction = np.linalg.solve(nudged, at.score[..., None])[..., 0]
    decrement = np.vecdot(direction, at.score)
    converged, diverged = decrement < tolerance, at.loss < objective.separated_below
    if converged.any():
        change = objective.margins(direction[:, None])[:, 0]
        rise = change.max(axis=1)
        rising = converged & (rise >= 0.01)
        converged &= ~rising
        # Ties leave margins unchanged, up to round-off.
        diverged[rising] |= change[rising].min(axis=1) > -1e-10 * rise[rising]
    # No step can gain more than this, whatever the quadratic model promises.
    longest = 2 * (at.loss - objective.least_loss) / decrement
    return _Step(direction, decrement, longest, converged, diverged)


def _general_step(at: Expansion, sizes: Array, tolerance: float) -> _Step:
    """Take a step on a loss that need not be convex, from parameters of these sizes.

    At a finite minimum the steps shrink to nothing. When parameters run off, the steps
    stay a fixed share of them while the loss stops changing.
    """
    scaled, scale = unit_diagonal(at.hessian)
    values, vectors = np.linalg.eigh(scaled)
    # Absolute curvatures lead downhill from a saddle too.
    along = ((at.score / scale)[:, None] @ vectors)[:, 0]
    along /= np.maximum(np.abs(values), SINGULAR)
    direction = (vectors @ along[..., None])[..., 0] / scale
    decrement = np.vecdot(direction, at.score)
    share = (np.abs(direction) / sizes).max(axis=1)
    converged = (values[:, 0] > SINGULAR) & (decrement < tolerance)
    converged &= share < np.where(decrement > _FLAT * tolerance, 1e-5, 1e-3)
    return _Step(direction, decrement, 0.5 / share, converged, ~np.isfinite(at.loss))
