"""A scikit-learn estimator as a learner."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from lcbook._families.base import Family
from lcbook._families.distributions import Outcomes
from lcbook._learners.base import Batch, Prediction, Trainer, blaming
from lcbook._support import Array, checks


@dataclass(frozen=True)
class Estimator(Trainer):
    """Predict with a scikit-learn estimator, which is cloned for each trial.

    The task's machine gives only the family and H*, so the excess can be negative, or
    tend to a floor. The estimator need not be smooth: each trial is scored on 2,048
    fresh inputs. If it gives probability 0 to a label that can occur, the loss is
    infinite, and a warning says so. A `random_state` of None is seeded from the trial.

    Parameters
    ----------
    estimator : estimator or pipeline
        A classifier with ``predict_proba``. For `Gaussian` and `Poisson`, a regressor,
        whose prediction is the family's mean.

    Examples
    --------
    >>> import lcbook as lc
    >>> from sklearn.naive_bayes import GaussianNB
    >>> machine = lc.LogisticMachine(2)
    >>> task = lc.Task(machine, machine.at([1.0, 0.0]))
    >>> learner = lc.Estimator(GaussianNB())
    >>> curve = lc.simulate_curve(task, learner, [200], n_trials=100, rng=0)
    >>> curve.gen_excess.round(2)
    array([0.01])
    """

    estimator: Any
    overhead = 2**19

    def __post_init__(self) -> None:
        given = self.estimator
        if isinstance(given, type) or not hasattr(given, "get_params"):
            wanted = "a scikit-learn object such as RandomForestClassifier()"
            raise ValueError(f"estimator must be {wanted}, not {given!r}")

    def train(self, batch: Batch) -> Iterator[Prediction]:
        from sklearn.base import clone

        family, settings = batch.machine.family, self.estimator.get_params().items()
        seeds = [k for k, v in settings if k.endswith("random_state") and v is None]
        for x, y in zip(batch.x[:, None], batch.y[:, None], strict=True):
            seed = int(batch.rng.integers(2**32))
            model = clone(self.estimator).set_params(**dict.fromkeys(seeds, seed))
            try:
                with blaming(repr(self)):
                    model.fit(x[0].T.copy(), y[0].astype(family.label_type))
            except ValueError:
                if family.classes is None or y.min() < y.max():
                    raise
                yield Prediction(None, np.full(1, np.nan))  # it needs two classes
                continue
            loss = partial(self._loss, model, family)
            seen = Outcomes(y[None], np.ones((1, 1, 1)))
            yield Prediction(None, loss(x, seen).sum(axis=1), loss)

    def _loss(self, model: Any, family: Family, x: Array, outcomes: Outcomes) -> Array:
        X = x[0].T
        with blaming(repr(self)):
            if family.classes is None:
                if hasattr(model, "classes_"):
                    raise ValueError(f"{family!r} needs a regressor, not a classifier")
                mean = checks.vector("its prediction", model.predict(X), len(X))
                return outcomes.mean(lambda y: family.loss_of_mean(mean, y))
            p = checks.finite("its prediction", model.predict_proba(X))
        # A class that the sample lacks has no column, and so has probability 0.
        given = ((outcomes.labels[..., None] == model.classes_) * p).sum(axis=-1)
        with np.errstate(divide="ignore"):
            losses = np.where(outcomes.weights > 0, -np.log(given), 0)
        return (outcomes.weights * losses).sum(axis=0)
