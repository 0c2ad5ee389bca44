"""The forecast that `estimate_curve` returns."""

import math
import warnings
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from lcbook._pilot import summary
from lcbook._pilot.cautions import least_rows
from lcbook._pilot.excess import Excess, two_terms
from lcbook._pilot.transfer import Line
from lcbook._support import Array, LcbookWarning, checks
from lcbook._support.colours import COLORS
from lcbook._support.display import Table, Tabular

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False)
class PilotEstimate(Tabular):
    """The learning curve that a pilot sample implies; see `estimate_curve`.

    Every forecast is a mean over studies like the pilot. Losses are in nats per row.
    With no penalty and no groups, the forecast for two classes and t rows is
    ``best_loss + effective_params / (2 t) + second_order / t**2``.

    Attributes
    ----------
    n_rows, n_params : int
        The pilot's size n, and the number m of parameters that its features can
        tell apart, intercepts included.
    positive_label, negative_label : object
        The labels taken as y = +1 and y = −1, or None unless there are two. No
        number depends on the choice.
    effective_params : float
        m* = tr(K⁻¹G), from the fit's mean Hessian K, which includes any penalty, and
        the covariance G of its score.
    second_order : float
        n² times the part of the excess at n rows that corrects for a small pilot.
    log_likelihood : float
        The fit's log-likelihood, log P, without any penalty.
    loo_loss : float
        The loss on each row, or group, when it is left out: what to expect on new
        rows from a fit to n rows. It equals ``forecast(n_rows)`` unless a few rows
        dominate it, which is warned of.
    best_loss : float
        The floor H*, which no amount of data will beat with this model.
    best_loss_interval : (float, float)
        A 95% interval for the floor. Its error shifts the whole curve and cancels
        in `gain`, which is known far better.
    cautions : tuple of str
        The warnings that came with the estimate.
    description : str
        What was fitted, how each column was read, and what was filled or dropped.
    """

    n_rows: int
    n_params: int
    positive_label: Any
    negative_label: Any
    effective_params: float
    second_order: float
    log_likelihood: float
    loo_loss: float
    best_loss: float
    best_loss_interval: tuple[float, float]
    cautions: tuple[str, ...] = ()
    description: str = field(default="", compare=False)
    _curve: Excess | None = field(default=None, compare=False)
    _lines: dict[str, Line] = field(default_factory=dict, compare=False)

    @property
    def metrics(self) -> tuple[str, ...]:
        """The metrics that suit the outcome, of log_loss, brier, auc and mse."""
        return tuple(self._lines) or ("log_loss",)

    @property
    def aic(self) -> float:
        """Akaike's criterion, −2 log P + 2m."""
        return -2 * self.log_likelihood + 2 * self.n_params

    @property
    def bic(self) -> float:
        """The Bayesian information criterion, −2 log P + m log n."""
        return -2 * self.log_likelihood + self.n_params * math.log(self.n_rows)

    @property
    def tic(self) -> float:
        """Takeuchi's criterion, −2 log P + 2m*."""
        return -2 * self.log_likelihood + 2 * self.effective_params

    def forecast(self, n: ArrayLike, *, metric: str = "log_loss") -> Any:
        """The metric to expect on new rows after training on ``n`` rows in all.

        ``n`` is a number, or an array of them; ``inf`` gives the floor. With no penalty
        it must exceed `n_params`. The result is a float, or an array of the same shape.
        """
        line = self._line(metric)
        return _plain(line.floor + line.slope * self._excess(self._sizes(n)))

    def gain(self, n: ArrayLike, *, metric: str = "log_loss") -> Any:
        """The mean improvement from `n_rows` to ``n`` rows in all; see `forecast`.

        It is positive when a loss falls or the AUC rises.
        """
        fall = self._excess(self.n_rows) - self._excess(self._sizes(n))
        return _plain(abs(self._line(metric).slope) * fall)

    def gain_interval(self, n: ArrayLike, *, metric: str = "log_loss") -> Any:
        """A 95% interval for the mean `gain`, as a pair of lower and upper ends."""
        line, gain = self._line(metric), self.gain(n, metric=metric)
        other = line.slope * self._excess.uncertainty(_numbers(n, "n"))
        low, high = np.sort(np.multiply.outer(line.factors, gain), axis=0)
        high = np.minimum(gain + np.hypot(high - gain, other), line.room)
        return _plain(gain - np.hypot(gain - low, other)), _plain(high)

    def gain_scatter(self, n: ArrayLike, *, metric: str = "log_loss") -> Any:
        """The standard deviation of one study's own gain around the mean `gain`."""
        slope = abs(self._line(metric).slope)
        return _plain(slope * self._excess.scatter(self._sizes(n)))

    def rows_needed(self, excess: float, *, metric: str = "log_loss") -> int:
        """The least total of rows whose forecast is within ``excess`` of the floor."""
        target, slope = _numbers(excess, "excess"), abs(self._line(metric).slope)
        if target.ndim or not 1e-300 < target < math.inf:
            raise ValueError(f"excess must be one positive number, not {excess!r}.")
        # The margin keeps round-off from adding a row when the root is whole.
        allowed, least = float(target) * (1 + 1e-11), self._too_few
        doublings = least * 2.0 ** np.arange(1023 - least.bit_length())
        short = np.flatnonzero(slope * self._excess(doublings) > allowed)
        low = int(doublings[short[-1]]) if len(short) else least
        high = 2 * low if len(short) else least + 1
        while high - low > 1:
            middle = (low + high) // 2
            enough = slope * self._excess(float(middle)) <= allowed
            low, high = (low, middle) if enough else (middle, high)
        self._sizes(float(high))
        return high

    def plot(self, *, ax: "Axes | None" = None, metric: str = "log_loss") -> "Axes":
        """Draw the forecast up to 32 times the pilot's size, and return the axes.

        The band is the floor's 95% interval, which moves the curve as a whole.
        """
        import matplotlib.pyplot as plt

        line, n = self._line(metric), self.n_rows
        ax = ax or plt.subplots(layout="constrained")[1]
        sizes = n * np.geomspace(1, 32, 61)
        curve, colour = self.forecast(sizes, metric=metric), COLORS["gen"]
        now = self.loo_loss if metric == "log_loss" else curve[0]
        ax.plot(n, now, "o", color=colour, label="pilot")
        ax.plot(sizes, curve, color=colour, label="forecast")
        low, high = (curve + end - line.floor for end in line.interval)
        ax.fill_between(sizes, low, high, fc=colour, alpha=0.15, lw=0, label="95% band")
        limit = "ceiling" if metric == "auc" else "floor"
        ax.axhline(line.floor, color=COLORS["theory"], ls="--", label=limit)
        label = f"{summary.NAMES[metric]} on new rows"
        label += " (nats)" if metric == "log_loss" else ""
        ax.set(xscale="log", xlabel="training rows", ylabel=label)
        ticks = [n * 2**k for k in range(0, 6, 1 + (n > 10**4))]
        ax.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
        ax.set_xticks([], minor=True)
        ax.legend(ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False)
        return ax

    def _table(self) -> Table:
        return summary.summarize(self)

    def _repr_html_(self) -> str:
        inner = super()._repr_html_().replace("\n\n", "</p><p>")
        # These classes keep MathJax from reading a label such as ">$50K" as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{inner}</div>'

    @property
    def _excess(self) -> Excess:
        terms = self.n_rows, self.n_params, self.effective_params, self.second_order
        return self._curve or two_terms(*terms)

    @property
    def _too_few(self) -> int:
        return 1 if self._excess.shares.min() < 1 else self.n_params

    def _line(self, name: str) -> Line:
        checks.choice("metric", name, self.metrics)
        return self._lines.get(name) or Line(self.best_loss, 1, self.best_loss_interval)

    def _sizes(self, n: ArrayLike) -> Array:
        sizes, least = _numbers(n, "n"), least_rows(self._excess)
        if not (sizes > (too_few := self._too_few)).all():
            raise ValueError(f"n counts all rows and must exceed {too_few}: {sizes}")
        if (sizes < min(self.n_rows, least)).any():
            rough = f"rough at {sizes.min():,.0f} rows; it takes {least:,.0f}"
            warnings.warn(f"The forecast is {rough}.", LcbookWarning, stacklevel=3)
        return sizes


def _numbers(value: Any, name: str) -> Array:
    array = np.asarray(value)
    if array.dtype.kind not in "iuf" and type(value) is not int:
        raise ValueError(f"{name} must be a real number; got {value!r}.")
    return array.astype(float)


def _plain(values: Any) -> Any:
    return values if np.ndim(values) else float(values)
