"""Name what separates the classes, when a fit with no penalty does not exist."""

import numpy as np

from lcbook._families.base import Family
from lcbook._machines.samples import Samples
from lcbook._numerics.separation import first_examples, separating_direction
from lcbook._pilot.columns import Column
from lcbook._pilot.design import BLOCK, Design, varies
from lcbook._pilot.tables import listed
from lcbook._support import Array, NoFitError

NO_FIT = (
    "There is no maximum-likelihood fit: {}. Pass penalty=1.0, which always has one; "
    "or merge rare levels, drop a column that gives the label away, or add rows."
)


def refuse_columns(columns: list[Column], labels: Column) -> None:
    """Catch the usual case, columns that separate singly, exactly and with no fit."""
    hows = {c.name: (_levels if c.levels else _threshold)(c, labels) for c in columns}
    if causes := [f"{k} separates the classes {how}" for k, how in hows.items() if how]:
        raise NoFitError(NO_FIT.format("; ".join(causes)))


def refuse_combination(family: Family, design: Design, y: Array) -> None:
    """Raise if the classes are separated, naming no more columns than it takes."""
    sources = np.tile(design.sources, family.n_outputs)
    samples = Samples(family, design.features[None] / design.row_sizes, y[None])
    margins = samples.margins(np.eye(len(sources))[None])[0]
    working, allowed = first_examples(margins.shape[1]), np.ones(len(sources), bool)
    if (direction := separating_direction(margins, allowed, working)) is None:
        return
    for source in dict.fromkeys(design.sources[:0:-1]):
        fewer, used = allowed & (sources != source), direction[sources == source].any()
        other = separating_direction(margins, fewer, working) if used else direction
        if other is not None:
            allowed, direction = fewer, other
    names = listed([*dict.fromkeys(sources[allowed].tolist())][1:], limit=12)
    raise NoFitError(NO_FIT.format(f"a weighted sum of {names} separates the classes"))


def _levels(column: Column, labels: Column) -> str:
    counts = np.zeros((len(column.levels), len(labels.levels)), int)
    np.add.at(counts, (column.values, labels.values), 1)
    pure = [
        f"{level!r} (y = {labels.levels[row.argmin()]!r} in 0 of {row.sum():,} rows)"
        for level, row in zip(column.levels, counts, strict=True)
        if not row.all()
    ]
    return f"where it is {listed(pure, limit=len(pure))}" if pure else ""


def _threshold(column: Column, labels: Column) -> str:
    for code, label in list(enumerate(labels.levels))[::-1]:
        # A few rows usually show that the classes overlap.
        for step in (1 + len(labels.values) // BLOCK, 1):
            values, member = column.values[::step], labels.values[::step] == code
            own, rest = values[member], values[~member]
            above = rest.max(initial=-np.inf) <= own.min(initial=np.inf)
            if not above and own.max() > rest.min():
                break
        else:
            if varies(values):  # a constant column is merely redundant
                others = " or ".join(repr(v) for v in labels.levels if v is not label)
                tied = np.isin(values, np.intersect1d(own, rest)).sum()
                where = f"only y = {repr(label) if above else others} above it"
                return f"at a threshold, with {where} ({len(values) - tied:,} rows)"
    return ""
