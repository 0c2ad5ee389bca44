"""`simulate_curve` against loops over scikit-learn and statsmodels."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from statsmodels.discrete.discrete_model import Logit, MNLogit

import lcbook as lc
from lcbook._curves.jobs import CHUNK
from lcbook._numerics import newton

from .common import Array, cpu_time, print_table, rounded

PEER_TRIALS = 1000
REPEATS = 3
TEST_ROWS = 10_000
ACCURACY = 1e-6  # the largest error in any weight, which every contender must meet
SOLVERS = ["lbfgs", "newton-cg", "newton-cholesky"]

Fitter = Callable[[Array, Array], Array]


class Case(NamedTuple):
    """A faithful task, with labels 0, 1, … as the peers want them."""

    w0: Array  # (classes − 1, d)
    size: int
    n_trials: int  # for lcbook, a few seconds' worth

    @property
    def task(self) -> lc.Task:
        k, d = self.w0.shape
        machine = lc.LinearMachine(d, family=lc.Softmax(k + 1) if k > 1 else lc.Logit())
        return lc.Task(machine, machine.at(self.w0.ravel()))

    def draw(self, rng: np.random.Generator, size: int) -> tuple[Array, Array]:
        X = rng.standard_normal((size, self.w0.shape[1]))
        odds = np.exp(self.w0 @ X.T)
        above = rng.random(size) * (1 + odds.sum(axis=0)) < odds[::-1].cumsum(axis=0)
        return X, above.sum(axis=0)


CASES = {
    f"({m}, {t})": Case(np.eye(1, m), t, n)
    for m, t, n in [
        (2, 100, 400_000),
        (8, 200, 100_000),
        (8, 2000, 16_000),
        (32, 2000, 6_000),
    ]
}
CASES["Softmax"] = Case(np.array([[1, 0, 0, 0], [-0.5, 1, 0, 0]]), 200, 20_000)


def _sklearn(w0: Array, solver: str, tolerance: float, X: Array, y: Array) -> Array:
    model = LogisticRegression(
        C=np.inf, fit_intercept=False, solver=solver, tol=tolerance, warm_start=True
    )
    model.coef_ = w0.copy() if len(w0) == 1 else np.vstack([0 * w0[0], w0])
    w = model.fit(X, y).coef_
    return w if len(w0) == 1 else w[1:] - w[0]


def _statsmodels(w0: Array, tolerance: float, X: Array, y: Array) -> Array:
    model = (Logit if len(w0) == 1 else MNLogit)(y, X, check_rank=False)
    return model.fit(w0.ravel(), disp=0, tol=tolerance).params.T.reshape(w0.shape)


def _fastest_peers(case: Case) -> tuple[str, Fitter, Fitter]:
    """Give each solver the loosest tolerance that is accurate; keep the fastest."""
    rng = np.random.default_rng(0)
    samples = [case.draw(rng, case.size) for _ in range(30)]
    exact = np.array([_statsmodels(case.w0, 1e-12, X, y) for X, y in samples])

    def fit_all(fitter: Fitter) -> Array:
        return np.array([fitter(X, y) for X, y in samples])

    def is_accurate(fitter: Fitter) -> bool:
        return bool(np.abs(fit_all(fitter) - exact).max() < ACCURACY)

    def loosest(family: Callable[..., Array]) -> Fitter | None:
        fitters = (partial(family, 10.0**-k) for k in range(2, 11))
        return next(filter(is_accurate, fitters), None)

    statsmodels = loosest(partial(_statsmodels, case.w0))
    if statsmodels is None:
        raise RuntimeError(f"statsmodels is less accurate than {ACCURACY}")
    fitters = {s: f for s in SOLVERS if (f := loosest(partial(_sklearn, case.w0, s)))}
    solver = min(fitters, key=lambda s: cpu_time(fit_all, fitters[s])[0])
    return solver, fitters[solver], statsmodels


def _fit_rates(case: Case, peers: list[Fitter]) -> Array:
    """Fits per CPU second for each peer and then lcbook, on the same samples."""
    rng, machine, w0 = np.random.default_rng(1), case.task.machine, case.w0
    numbers = w0.size * case.size
    samples = [case.draw(rng, case.size) for _ in range(min(1000, 2**24 // numbers))]
    x, chunk = np.array([X.T for X, _ in samples]), CHUNK // numbers
    y = np.asarray(machine.family.classes)[[labels for _, labels in samples]]

    def loop(fitter: Fitter) -> Array:
        return np.array([fitter(*sample) for sample in samples])

    def batches() -> Array:  # as simulate_curve fits them, separation test included
        parts = [slice(i, i + chunk) for i in range(0, len(x), chunk)]
        start = np.tile(w0.ravel(), (len(x), 1))
        fits = [newton.minimize(machine.objective(x[p], y[p]), start[p]) for p in parts]
        return np.concatenate([fit.params for fit in fits]).reshape(-1, *w0.shape)

    runs: list[Callable[[], Array]] = [partial(loop, peer) for peer in peers]
    runs.append(batches)
    if np.abs(batches() - loop(partial(_statsmodels, w0, 1e-12))).max() > ACCURACY:
        raise RuntimeError(f"lcbook is less accurate than {ACCURACY}")
    seconds = [[cpu_time(run)[0] for run in runs] for _ in range(REPEATS)]
    return len(samples) / np.min(seconds, axis=0)


def _loop(fitter: Fitter, case: Case) -> Array:
    """The usual simulation. Both losses are paired with those of the true machine."""
    rng, excess = np.random.default_rng(1), []
    for _ in range(PEER_TRIALS):
        X, y = case.draw(rng, case.size)
        both = np.array([case.w0, fitter(X, y)])
        for rows, labels in case.draw(rng, TEST_ROWS), (X, y):
            eta = both @ rows.T
            own = eta * (labels == np.arange(1, len(case.w0) + 1)[:, None])
            losses = np.log1p(np.exp(eta).sum(axis=1)) - own.sum(axis=1)
            excess.append(losses.mean(axis=1) @ [-1, 1])
    return np.reshape(excess, (-1, 2))


def _only_draw(case: Case) -> None:
    rng = np.random.Generator(np.random.SFC64(0))
    chunk = CHUNK // (case.w0.size * case.size)
    for done in range(0, case.n_trials, chunk):
        n = min(chunk, case.n_trials - done)
        rng.standard_normal((n, case.w0.shape[1], case.size))
        rng.random((n, case.size))


def measure(case: Case) -> dict[str, str]:
    _, size, n_trials = case
    solver, sklearn, statsmodels = _fastest_peers(case)
    *peers, ours = _fit_rates(case, [sklearn, statsmodels])
    loop_time, excess = cpu_time(_loop, [sklearn, statsmodels][np.argmax(peers)], case)
    seconds, curve = cpu_time(
        lc.simulate_curve,
        case.task,
        lc.MaxLikelihood(),
        [size],
        n_trials=n_trials,
        rng=2,
    )
    errors = np.append(curve.gen_excess_se, curve.train_excess_se)
    gain = loop_time * excess.var(axis=0, ddof=1) / PEER_TRIALS / (seconds * errors**2)
    drawing = cpu_time(_only_draw, case)[0]
    return {
        "scikit-learn's fastest solver": solver,
        "Fits per second: scikit-learn": rounded(peers[0]),
        "Fits per second: statsmodels": rounded(peers[1]),
        "Fits per second: lcbook": rounded(ours),
        "Against the faster peer": rounded(ours / max(peers)) + "×",
        "Whole trials per second: lcbook": rounded(n_trials / seconds),
        "Time × variance, generalization": rounded(gain[0]) + "×",
        "Time × variance, training": rounded(gain[1]) + "×",
        "A trial's cost over its random numbers'": rounded(seconds / drawing) + "×",
        "CPU seconds for ±0.002 on t·excess": rounded(
            seconds * (size * errors[0] / 0.002) ** 2
        ),
    }


def main() -> None:
    columns = list(map(measure, CASES.values()))
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    print_table(["(m, t)", *CASES], rows)
