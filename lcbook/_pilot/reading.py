"""Read a pilot: complete columns, an outcome that suits the family, and groups."""

from typing import Any, NamedTuple

import numpy as np

from lcbook._pilot import suspects
from lcbook._pilot.columns import Column, categories, interpret
from lcbook._pilot.tables import Cells, listed, split
from lcbook._support import Array


class Pilot(NamedTuple):
    """A table with no gaps. A *unit* is a group if there are groups, else a row."""

    columns: list[Column]
    outcome: Column
    units: Array  # (n,): each row's unit
    unit_names: Array  # each unit's group, or its position in the caller's table
    readings: str  # how each column was read, and what was filled or dropped
    cautions: list[str]

    @property
    def unit(self) -> str:
        return "group" if len(self.unit_names) < len(self.units) else "row"


def read(X: Any, y: Any, groups: Any, family: str, impute: bool, lax: bool) -> Pilot:
    """With `lax`, a category may have a level for every second row, or more."""
    table = split(X, y=y) if groups is None else split(X, groups=groups, y=y)
    inputs, keep = table[: -1 if groups is None else -2], table[-1].present
    for cells in [] if impute else [*inputs, table[-1]]:
        remedy = ", or pass missing='impute'"
        cells.refuse(np.flatnonzero(~cells.present), "a missing", remedy)
    if not keep.any():
        raise ValueError("X and y have no rows with an outcome.")
    outcome = _outcome(table[-1], family)
    columns, cautions, kinds = [], [suspects.twins(outcome)], dict[str, list[str]]()
    for cells in inputs:
        column, details = _complete(cells, keep)
        columns.append(column)
        cautions += suspects.inspect(column, cells.order is not None, lax)
        kinds.setdefault(column.kind, []).append(cells.name[len("column ") :] + details)
    notes = [f"Read as {kind}: {', '.join(names)}." for kind, names in kinds.items()]
    if not keep.all():
        notes.append(f"Rows dropped for having no outcome: {(~keep).sum():,}.")
    units, names = np.arange(keep.sum()), np.flatnonzero(keep)
    if groups is not None:
        table[-2].refuse(np.flatnonzero(keep & ~table[-2].present), "a missing")
        group = _restrict(categories(table[-2]), keep[table[-2].present])
        if len(group.levels) < 3:
            raise ValueError("groups must have at least 3 different values.")
        if len(group.levels) < len(units):
            units, names = group.values, np.fromiter(map(repr, group.levels), object)
        cautions.append(suspects.twins(group))
    return Pilot(columns, outcome, units, names, " ".join(notes), cautions)


def _restrict(column: Column, rows: Array) -> Column:
    """Keep some rows, and the levels that occur in them."""
    name, values, kind, levels = column
    if rows.all() or not levels:
        return column if rows.all() else Column(name, values[rows], kind)
    used, codes = np.unique(values[rows], return_inverse=True)
    return Column(name, codes, kind, tuple(levels[k] for k in used))


def _complete(cells: Cells, keep: Array) -> tuple[Column, str]:
    """Read an input in the rows to keep, fill its gaps, and say how."""
    if not (present := cells.present if keep.all() else cells.present[keep]).any():
        return Column(cells.name, np.zeros(len(present)), "empty"), ""
    whole = interpret(cells)
    name, values, kind, levels = column = _restrict(whole, keep[cells.present])
    if present.all():
        return column, f" ({len(levels):,} levels)" * bool(levels)
    filler, how = len(levels), f"added as a level to the {len(levels):,} others"
    if not levels:
        filler, how = np.median(values), "filled with the median"
    if kind == "numbers":
        how += f" {float(cells.values[0]) - whole.values[0] + filler:g}"
    filled = np.full(len(present), filler, values.dtype)
    filled[present] = values
    details = f" ({(~present).sum():,} missing, {how})"
    return Column(name, filled, kind, levels and (*levels, None)), details


def _outcome(cells: Cells, family: str) -> Column:
    if family == "gaussian":
        name, values, kind, _ = interpret(cells)
        if kind != "numbers" or not 1e-50 < np.ptp(values.astype(float) / 2) < 1e50:
            raise ValueError(
                "family='gaussian' needs numbers that vary, by 1e-50 to 1e50; y "
                f"holds {kind}, such as {cells.values[0]}. Classes need another family."
            )
        return Column(name, values.astype(float), kind)
    _, codes, _, levels = column = categories(cells)
    if numeric := all(isinstance(level, int | float) for level in levels):
        infinite = np.isinf(np.array(levels, float))[codes]
        cells.refuse(np.flatnonzero(cells.present)[infinite], "an infinite")
    if len(levels) == 1:
        raise ValueError(f"y has only one class, {levels[0]!r}; it needs two.")
    if len(levels) > 2 and (same := suspects.twins(column)):
        raise ValueError(same)
    if len(levels) > max(2, (family == "softmax") * len(codes) / 2):
        raise ValueError(
            f"y has {len(levels):,} classes ({listed(map(repr, levels))}), too many "
            f"for family={family!r}. For a number, {'convert y and ' * (not numeric)}"
            "pass family='gaussian'; for a few classes, if none is a typo, 'softmax'."
        )
    return column
