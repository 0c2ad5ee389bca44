"""Turn columns into features, of shape (p, n). Feature 0 is the intercept."""

from typing import Any, NamedTuple

import numpy as np

from lcbook._pilot.columns import Column
from lcbook._support import Array, memory

#: Rows per block: few enough that a block's working copies stay in the cache.
BLOCK = 4096
_MAX_PARAMS = 5000
# A column is redundant if the earlier ones explain all but this share of its norm.
_REDUNDANT = 1e-9


class Design(NamedTuple):
    """Features of full rank, for a fit with no penalty."""

    features: Array
    sources: Array  # (p,): the column that each feature came from
    dropped: list[str]  # the redundant columns and levels
    row_sizes: Array  # (n,): each row's largest feature; near 1 but for an outlier
    factor: Array  # (p, p): R in the QR decomposition of (features / row_sizes).T


def blocks(n: int, size: int = BLOCK) -> list[slice]:
    return [slice(first, first + size) for first in range(0, n, size)]


def varies(values: Array) -> bool:
    """Whether numbers differ by more than a few roundings."""
    top, bottom = values.max(), values.min()
    return bool(top / 2 - bottom / 2 > 2 * np.finfo(values.dtype).eps * abs(top))


def check_size(columns: list[Column], n_outputs: int) -> None:
    """Refuse a table that would take too long or not fit in memory."""
    n, widest = len(columns[0].values), max(columns, key=lambda c: len(c.levels))
    width = 1 + sum(len(column.levels) or 1 for column in columns)
    table = f"A table of {n:,} rows and {width:,} features"
    table += f" ({widest.name} has {len(widest.levels):,} levels)" * bool(widest.levels)
    if (m := n_outputs * min(width, n)) > _MAX_PARAMS:
        raise ValueError(f"{table} has {m:,} parameters; the limit is {_MAX_PARAMS:,}.")
    memory.require(8 * n * (2 * width + 4 * n_outputs**2), table)


def standardized(columns: list[Column]) -> Array:
    """The features of a penalized fit: numbers standardized, and every level."""
    starts = np.cumsum([1, *(len(column.levels) or 1 for column in columns)])
    features = np.zeros((starts[-1], n := len(columns[0].values)))
    features[0] = 1
    for start, (_, values, _, levels) in zip(starts, columns, strict=False):
        if levels:
            features[start + values, np.arange(n)] = 1
        elif varies(values):
            values = values.astype(np.promote_types(values.dtype, float)) / 4
            values -= values[0]  # exact under a large offset
            values /= np.abs(values).max()  # so that no square overflows
            features[start] = (values - values.mean()) / values.std()
    if len(features) > n + 1:
        # The fit sees only the rows' inner products, which n features can reproduce.
        return np.vstack([features[0], triangle(features[1:])])
    return features


def full_rank(columns: list[Column], n_outputs: int) -> Design:
    """Encode the columns, and drop those that add nothing to the earlier ones."""
    width = 1 + sum(len(c.levels) - 1 if c.levels else 1 for c in columns)
    features = np.ones((width, n := len(columns[0].values)))
    # Per feature: its column, its name, and the rounding error of a value v as
    # epsilon * (offset + |v|).
    about = [("the intercept", "the intercept", 0.0, 0.0)]
    for name, values, _, levels in columns:
        if not levels:
            features[len(about)], offset = _rescale(values)
            about.append((name, name, float(np.finfo(values.dtype).eps), offset))
        for code, level in list(enumerate(levels))[1:]:
            features[len(about)] = values == code
            about.append((name, f"level {level!r} of {name}", 0.0, 0.0))
    sources, names, epsilons, offsets = map(np.array, zip(*about, strict=True))

    # Shrinking a row changes neither rank nor separation, and it stops one wild
    # value, such as 999999999 for "unknown", from drowning the rest of its column.
    sizes, R = np.maximum(features.max(0), -features.min(0)), np.empty((0, width))
    for rows in blocks(n, max(BLOCK, 4 * width)):
        R = triangle(np.hstack([R.T, features[:, rows] / sizes[rows]]).T)
    norms = np.linalg.norm(R, axis=0)
    kept = _independent(R, epsilons * (offsets * norms[0] + norms))
    if n <= n_outputs * len(kept):
        raise ValueError(
            f"There are {n} rows for {n_outputs * width} parameters. Pass penalty=1.0, "
            "collect more rows than parameters, or use fewer columns and levels."
        )
    dropped = [column.name for column in columns if len(column.levels) == 1]
    dropped += np.delete(names, kept).tolist()
    if len(kept) < width:
        features, R = features[kept], triangle(R[:, kept])
    return Design(features, sources[kept], dropped, sizes, R)


def triangle(matrix: Array) -> Any:
    return np.linalg.qr(matrix, mode="r")


def _rescale(values: Array) -> tuple[Array, float]:
    """Centre and scale by medians; also return the offset in the new units."""
    # A quarter, so that no difference overflows.
    values = values.astype(np.promote_types(values.dtype, float), copy=False) / 4
    # Any centre and scale give the same fit, so a subsample is enough to set them.
    values -= (centre := np.median(values[:: 1 + len(values) // BLOCK]))
    if not len(varying := values[values != 0]):
        return values, 0.0
    sizes = np.abs(varying[:: 1 + len(varying) // BLOCK])
    scale = np.quantile(sizes, 0.5, method="lower")
    return values / scale, float(abs(centre) / scale)


def _independent(factor: Array, noise: Array) -> list[int]:
    """Select columns from the left, as long as they differ by more than rounding."""
    basis, inverse = np.zeros((2, len(factor), len(factor)))  # Q and R⁻¹ of those kept
    kept: list[int] = []
    for j, column in enumerate(factor.T):
        along = basis[: (k := len(kept))] @ column
        rest = column - along @ basis[:k]
        rest -= (basis[:k] @ rest) @ basis[:k]
        weights, length = inverse[:k, :k] @ along, np.linalg.norm(rest)
        rounding = noise[j] + np.linalg.norm(weights * noise[kept])
        least = max(_REDUNDANT * np.linalg.norm(column), rounding)
        if k < len(basis) and length > least:
            basis[k] = rest / length
            inverse[: k + 1, k] = np.append(-weights, 1.0) / length
            kept.append(j)
    return kept
