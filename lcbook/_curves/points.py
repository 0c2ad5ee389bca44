"""One point of a curve: reduce the trials of one size, and say what is doubtful."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lcbook._curves.averaging import cross_fit, has_heavy_tail, mean_and_error
from lcbook._curves.jobs import Job, Scores, join
from lcbook._curves.results import Trials, fit_of
from lcbook._support import Array

_FITTING_TRIALS = 2**15  # enough to fit the controls; later ones need not be stored
_FEW_TRIALS = 100
_POOR_SAMPLE = 20  # effective draws from a posterior


class Point(NamedTuple):
    mean: Array  # (2,): generalization and training
    error: Array  # (2,)
    n_failed: int
    trials: Trials | None
    cautions: list[str]


def summarize(batches: Iterator[Scores], job: Job, size: int) -> Point:
    """Reduce the batches of one size as they arrive."""
    head: list[Scores] = []
    for batch in batches:
        head.append(batch)
        if sum(len(b.excess) for b in head) >= _FITTING_TRIALS:
            break
    first = join(head)
    correction, coefficients = np.zeros_like(first.excess), np.zeros((0, 2))
    if controls := job.controls:
        controls.verify(first.controls, size)
        n_fits = int(np.sum(~np.isnan(first.excess[:, 0])))
        trusted = controls.trusted(first.controls, size, n_fits)
        correction, coefficients = cross_fit(first.excess, first.controls, trusted)
    # From here on, each batch holds its corrections in place of its controls.
    rest = (b._replace(controls=b.controls @ coefficients) for b in batches)
    first = first._replace(controls=correction)
    excess, correction, params, effective_size = join([first, *rest])
    n_failed = int(np.isnan(excess[:, 0]).sum())
    trials = Trials(params, *excess.T) if job.keep_params else None
    cautions = list(_cautions(excess, effective_size, fit_of(job.trainer)))
    return Point(*mean_and_error(excess, correction), n_failed, trials, cautions)


def _cautions(excess: Array, effective_size: Array, fit: str) -> Iterator[str]:
    n_trials, n_fits = len(excess), np.count_nonzero(~np.isnan(excess[:, 0]))
    if n_fits < n_trials:
        failed = f"{n_trials - n_fits:,} of {n_trials:,} samples have no {fit}"
        if n_fits < 2:
            yield f"{failed}; with fewer than two fits the result is NaN."
        else:
            yield f"{failed} and are left out of the mean."
    if 2 <= n_fits < _FEW_TRIALS:
        yield (
            f"the standard errors rest on only {n_fits} trials, and are too small more "
            f"often than they should be. Raise n_trials to get {_FEW_TRIALS} or more."
        )
    if n_infinite := np.isinf(excess).any(axis=1).sum():
        yield (
            f"the loss is infinite: in {n_infinite:,} of {n_trials:,} trials the "
            "learner gave probability 0 to a label that can occur."
        )
    elif has_heavy_tail(excess[:, 0]):
        yield "the loss has a heavy tail, so its standard error is unreliable."
    if (n_poor := np.sum(effective_size < _POOR_SAMPLE)) > 0.01 * n_trials:
        yield (
            f"the effective sample size is under {_POOR_SAMPLE} draws for "
            f"{n_poor:,} of {n_trials:,} posteriors, so the losses may be "
            "biased. Raise n_draws."
        )
