"""Run a reader's own learner, and check what it returns."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from lcbook._learners.base import Batch, Learner, Prediction, Trainer, blaming
from lcbook._learners.likelihood import Minimizer
from lcbook._support import Array, NoFitError, checks


def trainer_for(learner: Learner) -> Trainer:
    """The learner itself, unless a reader has given it a way of their own to fit.

    The most derived of `fit` and `fit_batch` is the one that runs.
    """
    checks.instance("learner", learner, Learner, "lc.MaxLikelihood()")
    for owner in (learner, *type(learner).__mro__):
        if owner is Learner or owner is Minimizer:  # the package's own methods
            continue
        for method in ("fit_batch", "fit"):
            if method in vars(owner):
                return _Custom(learner, method)
    if not isinstance(learner, Trainer):
        raise ValueError(f"learner {type(learner).__name__} needs a method fit")
    return learner


class _Custom(Trainer):
    def __init__(self, learner: Learner, method: str) -> None:
        self.learner, self.method = learner, method
        self.name = f"{type(learner).__name__}.{method}"
        # A batched fit often loops over the examples, so it gains from more trials.
        self.overhead, self.chunks = (2**16, 1) if method == "fit" else (0, 16)

    def train(self, batch: Batch) -> Iterator[Prediction]:
        params = np.full(batch.best_params.shape, np.nan)
        if self.method == "fit_batch":
            with suppress(NoFitError):
                params[:] = self._call(batch, slice(None))
        for i in np.flatnonzero(np.isnan(params[:, 0])).tolist():
            with suppress(NoFitError):
                params[i] = self._call(batch, i if self.method == "fit" else [i])
        with np.errstate(all="ignore"):
            eta = batch.machine.outputs(params[:, None], batch.x)[:, 0]
            loss = batch.machine.family.summed_loss(eta, batch.y)
        if (undefined := np.isnan(loss) & ~np.isnan(params[:, 0])).any():
            with blaming(self.name):
                raise ValueError(f"f is not finite at its w = {params[undefined][0]}")
        yield Prediction(params, loss)

    def _call(self, batch: Batch, trials: int | slice | list[int]) -> Array:
        machine, shape = batch.machine, batch.best_params[trials].shape
        X: Array = batch.x[trials].mT.copy()
        y: Array = batch.y[trials].astype(machine.family.label_type)
        with blaming(self.name):
            w = getattr(self.learner, self.method)(machine, X, y)
            if w is None or np.shape(w) != shape and (np.ndim(w), shape) != (0, (1,)):
                found = None if w is None else f"shape {np.shape(w)}"
                raise ValueError(f"it must return w of shape {shape}, not {found}")
            return checks.weights("the w that it returns", w)
