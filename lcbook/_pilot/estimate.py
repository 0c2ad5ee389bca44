"""Forecast a learning curve from one pilot sample (Chapter 13)."""

import warnings
from numbers import Real
from typing import Any

import numpy as np

from lcbook._pilot import second_order
from lcbook._pilot.cautions import review
from lcbook._pilot.excess import estimate_excess, two_terms
from lcbook._pilot.fit import fit
from lcbook._pilot.leave_out import leave_out
from lcbook._pilot.metrics import Score, score
from lcbook._pilot.reading import Pilot, read
from lcbook._pilot.result import PilotEstimate
from lcbook._pilot.summary import describe
from lcbook._pilot.tables import listed
from lcbook._pilot.transfer import transfer
from lcbook._support import LcbookWarning, NoFitError, checks


def estimate_curve(
    X: Any,
    y: Any,
    *,
    penalty: float = 0.0,
    family: str = "logistic",
    groups: Any = None,
    missing: str = "refuse",
) -> PilotEstimate:
    """Forecast, from one pilot sample, what more rows would do for a linear model.

    The forecast assumes independent rows, or groups, from one source, and holds for
    this one model.

    Parameters
    ----------
    X : (n, d) or (n,) array, list of rows, dict of columns, data frame or series
        Frames may come from pandas, polars or Arrow. Numbers, booleans, dates and
        durations count as numbers, and so does text made only of numerals. Other
        text, codes with leading zeros and declared categories are one-hot encoded.
    y : (n,) array, list or series
        The outcome. Of two labels, the one that sorts last is the positive one.
    penalty : float
        With 0, the fit is maximum likelihood. From 1e-6 to 1e8 it is scikit-learn's
        with ``C = 1 / penalty``, or for a number ``alpha = penalty``: numbers are
        standardized, every level has an indicator, and the intercept is free.
    family : {"logistic", "softmax", "gaussian"}
        For two classes, several, or a number. The log loss of a number is that of a
        normal prediction whose variance is the pilot's left-out mean squared error.
    groups : (n,) array, list or series, optional
        Each row's person or site, where rows come in groups that are not independent.
        The forecast is then for new groups. Sizes still count rows, at the pilot's
        mean size of a group.
    missing : {"refuse", "impute"}
        "impute" fills a number with its column's median, gives a category one more
        level, and drops the rows with no outcome. The summary counts them all.

    Returns
    -------
    PilotEstimate

    Raises
    ------
    NoFitError
        If there is no penalty, and some columns separate the classes.
    ValueError
        For missing or infinite values, an outcome that does not suit the family,
        lengths or indexes that differ, text that is nearly all distinct or is numbers
        with stray words, and over 5,000 parameters. With no penalty, also for no more
        rows than parameters.

    Warns
    -----
    LcbookWarning
        If text looks like numbers or dates, if levels differ only in case, if
        redundant columns were dropped, or if the pilot is too small for its model.

    Notes
    -----
    Each row or group is left out by one Newton step, so the time grows as n m². The
    default fit also refits the rows for which that step is not accurate, and finds the
    1/t² term of Chapter 11, which takes n m³.

    Examples
    --------
    >>> import numpy as np
    >>> import lcbook as lc
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(500, 3))
    >>> y = X[:, 0] + rng.logistic(size=500) > 0
    >>> pilot = lc.estimate_curve(X, y, penalty=1.0)
    >>> round(pilot.gain(2000), 3), round(pilot.gain(2000, metric="auc"), 3)
    (0.003, 0.002)
    """
    real = isinstance(penalty, Real) and not isinstance(penalty, bool)
    if not (real and (penalty == 0 or 1e-6 <= penalty <= 1e8)):
        raise ValueError(f"penalty must be 0, or from 1e-6 to 1e8, not {penalty!r}.")
    checks.choice("family", family, ("logistic", "softmax", "gaussian"))
    checks.choice("missing", missing, ("refuse", "impute"))
    pilot = read(X, y, groups, family, missing == "impute", penalty > 0)
    estimate = _estimate(pilot, float(penalty))
    for caution in estimate.cautions:
        warnings.warn(caution, LcbookWarning, stacklevel=2)
    return estimate


def _estimate(pilot: Pilot, penalty: float) -> PilotEstimate:
    model, dropped = fit(pilot.columns, pilot.outcome, penalty)
    n, m, classes = len(model.y), len(model.params), pilot.outcome.levels
    if not classes and (variance := np.mean(model.gradients**2)) < 1e-24:
        raise NoFitError("y is a linear function of the columns, with no noise left.")
    left, scale = leave_out(model, pilot.units), float(pilot.outcome.values.std())
    # For this fit the 1/t² term is known, and better than the general correction.
    if classical := len(classes) == 2 and not penalty and pilot.unit == "row":
        left = second_order.refit_influential(model, left)
    scores = score(model, left, pilot.units, scale)
    loss, effective = scores["log_loss"], float(left.effective_params)
    train, gap, df = loss.fitted, loss.value - loss.fitted, len(pilot.unit_names) - 1
    if classical:
        # A nearly separated pilot can give a huge second term, but a series says
        # nothing once its terms start to grow.
        b = max(second_order.coefficient(model, left.whitener), 0)
        excess, df = two_terms(n, m, effective, min(b, effective * n / 2)), n - m
        # By the law the floor lies about m*/2n above the training loss. One outlier
        # can send the left-out loss anywhere, and must not take the floor with it.
        erratic = not excess(n) <= gap <= excess(n) + 2 * effective / n
        gap = float(np.clip(gap, excess(n), excess(n) + 2 * effective / n))
        scores["log_loss"] = Score(train, train + gap, *loss[2:])
    else:
        dispersion = 1 if classes else scores["mse"].value / scale**2
        excess = estimate_excess(model, left, dispersion)
        erratic = np.bincount(pilot.units, loss.gap_errors).max() > gap / 2
    if not classes:  # the likelihood takes the variance of the training rows
        train = (np.log(2 * np.pi * variance * scale**2) + 1) / 2
        effective /= variance
    lines = {k: transfer(s, gap, excess, pilot.units, df) for k, s in scores.items()}
    cautions = [*pilot.cautions, *review(pilot, excess, loss, erratic)]
    if dropped:
        why = "constant, or a linear combination of earlier columns"
        cautions.insert(0, f"Dropped {listed(dropped, limit=50)} as redundant: {why}.")
    if left.pivotal:
        which = listed(f"{pilot.unit} {k}" for k in pilot.unit_names[left.pivotal])
        cautions.append(
            f"Without {'any one of ' * (len(left.pivotal) > 1)}{which} there would be "
            "no fit, so loo_loss is an approximation. Look for a rare value."
        )
    negative, positive = classes if len(classes) == 2 else (None, None)
    return PilotEstimate(
        n_rows=n,
        n_params=len(excess.shares),
        positive_label=positive,
        negative_label=negative,
        effective_params=float(effective),
        second_order=float(n**2 * excess.second_term(n)),
        log_likelihood=float(-n * train),
        loo_loss=loss.value,
        best_loss=lines["log_loss"].floor,
        best_loss_interval=lines["log_loss"].interval,
        cautions=tuple(filter(None, cautions)),
        description=describe(pilot, penalty),
        _curve=excess,
        _lines=lines,
    )
