"""Leave out each unit, a row or a group, by one Newton step from the fit.

Let H = CCᵀ be the Hessian of the penalized, summed loss, and z = C⁻¹ ∂η/∂w the slopes
of a row's outputs. Stack a unit's z, gradients g and curvatures W. Its leverage is
L = zᵀWz, and without it its own outputs move by δ = z (I − L)⁻¹ zᵀg. For one row with
one output that is δ = gq / (1 − Wq), with q = |z|².
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from lcbook._pilot.design import blocks
from lcbook._pilot.fit import Model
from lcbook._support import Array

_BLOCK_NUMBERS = 2**18
# With no penalty, I − L is singular for a unit that alone determines a parameter.
_NUDGE = 1e-8


class LeftOut(NamedTuple):
    whitener: Array  # (m, m): C⁻¹
    shifts: Array  # (k, n): δ
    leverage: float  # Σ tr L(I − L)⁻¹: that of each unit as new to the others' fit
    effective_params: float  # Σ |zᵀg|², which is tr(K⁻¹G)
    pivotal: list[int]  # the units without which there is no fit


def leave_out(model: Model, units: Array) -> LeftOut:
    (k, n), m = model.outputs.shape, len(model.params)
    root = np.linalg.cholesky(model.hessian + model.precision)
    whitener = solve_triangular(root, np.eye(m), lower=True)
    to_slopes = whitener.reshape(m, k, -1).T.reshape(-1, k * m)
    one = 1.0 if model.precision.any() else 1 + _NUDGE
    shifts, leverages, effective = np.empty((k, n)), np.empty(units.max() + 1), 0.0
    for chosen, rows in _batches(units, k * m):
        z = (model.features.T[rows.ravel()] @ to_slopes).reshape(*rows.shape, k, m)
        wz = np.einsum("ijbs,bsjm->bsim", model.curvatures[..., rows], z)
        z, wz = z.reshape(len(rows), -1, m), wz.reshape(len(rows), -1, m)
        g = model.gradients.T[rows].reshape(len(rows), -1, 1)
        # Invert on the smaller side: among the unit's outputs, or the parameters.
        score, small = z.mT @ g, z.shape[1] <= m
        L = wz @ z.mT if small else z.mT @ wz
        rest = one * np.eye(len(L.T)) - L
        inverse = np.linalg.inv(rest) if len(L.T) > 1 else 1 / rest
        delta = z @ (z.mT @ (inverse @ g) if small else inverse @ score)
        shifts.T[rows] = delta.reshape(*rows.shape, k)
        leverages[chosen] = np.einsum("bij,bji->b", L, inverse)
        effective += np.sum(score**2)
    pivotal = np.flatnonzero(leverages * (one - 1) > 0.01)
    leverages[pivotal] = 1
    return LeftOut(whitener, shifts, leverages.sum(), effective, pivotal.tolist())


def _batches(units: Array, numbers_per_row: int) -> Iterator[tuple[Array, Array]]:
    """Yield some units of equal size, (b,), and their rows, (b, size)."""
    sizes, order = np.bincount(units), np.argsort(units, kind="stable")
    starts = np.cumsum(sizes) - sizes
    for size in np.flatnonzero(np.bincount(sizes)).tolist():
        chosen = np.flatnonzero(sizes == size)
        for part in blocks(len(chosen), 1 + _BLOCK_NUMBERS // (size * numbers_per_row)):
            yield chosen[part], order[starts[chosen[part], None] + np.arange(size)]
