"""Say when a forecast should not be trusted. The benchmarks test each limit."""

from collections.abc import Iterator

import numpy as np

from lcbook._pilot.excess import Excess
from lcbook._pilot.metrics import Score
from lcbook._pilot.reading import Pilot

_ROWS_PER_PARAM, _LARGEST_CORRECTION, _ROWS_PER_CLASS, _GROUPS = 20, 0.5, 10, 20
_SMALL = "The pilot is too small for a reliable forecast: {}. The gain may be far off."


def least_rows(excess: Excess) -> float:
    """The size from which a forecast for fewer rows than the pilot's holds."""
    corrected = excess.correction * excess.n / _LARGEST_CORRECTION
    return np.ceil(max(_ROWS_PER_PARAM * excess.shares.sum(), corrected))


def review(pilot: Pilot, excess: Excess, loss: Score, erratic: bool) -> Iterator[str]:
    """Yield cautions. `erratic` says that a few units dominate the left-out loss."""
    n, m, penalized = excess.n, len(excess.shares), excess.shares.min() < 1
    _, y, _, classes = pilot.outcome
    if classes and not penalized and n < (least := _ROWS_PER_PARAM * m):
        rows = f"{n:,} rows for {m} parameters"
        yield _SMALL.format(f"{rows}; it takes at least {least:,}")
    elif erratic or excess.correction > _LARGEST_CORRECTION * (1 + penalized):
        name = pilot.unit_names[np.bincount(pilot.units, loss.gap_errors).argmax()]
        yield _SMALL.format(
            f"the fit leans on few rows (most on {pilot.unit} {name}), as it does with "
            "many columns, a rare class, a very strong signal or an outlier"
        )
    elif classes and penalized and (counts := np.bincount(y)).min() < _ROWS_PER_CLASS:
        rarest = f"y = {classes[counts.argmin()]!r} in only {counts.min()} of the rows"
        yield _SMALL.format(f"{rarest}; it takes at least {_ROWS_PER_CLASS}")
    if (count := len(pilot.unit_names)) < _GROUPS and (count < n or not classes):
        yield _SMALL.format(f"{count} {pilot.unit}s; it takes at least {_GROUPS}")
    if np.median(excess.shares) < 1 / 2:
        yield _SMALL.format("the penalty still outweighs the rows for most weights")
