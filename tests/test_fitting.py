"""The batch fit against statsmodels, and its verdicts against a linear program."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linprog
from scipy.special import expit
from statsmodels.discrete.discrete_model import Logit

import lcbook as lc
from lcbook._numerics import newton


def objective(signed):
    n_trials, m, size = signed.shape
    return lc.LogisticMachine(m).objective(signed, np.ones((n_trials, size)))


def exists_by_linprog(signed):
    """Stiemke: no direction separates iff positive weights balance the examples."""
    m, t = signed.shape
    balance = linprog(np.zeros(t), A_eq=signed, b_eq=np.zeros(m), bounds=(1, None))
    return np.linalg.matrix_rank(signed) == m and balance.status == 0


@pytest.mark.parametrize("m, size, beta", [(1, 40, 1), (3, 80, 0.2), (8, 300, 3)])
def test_fits_agree_with_statsmodels(m, size, beta):
    machine = lc.LogisticMachine(m, beta=beta, intercept=True)
    task = lc.Task(machine, machine.at(np.full(m + 1, 0.4)))
    for seed in range(10):
        X, y = task.sample(size, rng=seed)
        peer = Logit(y > 0, beta * np.column_stack([X, np.ones(size)])).fit(disp=0)
        w = lc.MaxLikelihood().fit(machine, X, y)
        assert_allclose(w, peer.params, atol=2e-6)
        assert -machine.log_loss(w, X, y).sum() == pytest.approx(peer.llf, abs=1e-9)


@pytest.mark.parametrize("kind", ["gaussian", "ties", "rare", "cauchy"])
@pytest.mark.parametrize("m, size, slope", [(2, 2, 1), (3, 12, 1), (3, 60, 12)])
@pytest.mark.slow
def test_separation_agrees_with_linprog(kind, m, size, slope):
    rng, shape = np.random.default_rng(0), (120, m, size)
    x = {
        "gaussian": rng.normal(size=shape),
        "ties": rng.integers(-1, 2, shape).astype(float),
        "rare": np.where(rng.random(shape) < 0.15, rng.normal(size=shape), 0),
        "cauchy": rng.standard_cauchy(shape),
    }[kind]
    w0 = slope * np.eye(m)[0]
    signed = x * np.sign(expit(w0 @ x) - rng.random(shape[::2]))[:, None]
    fit = newton.minimize(objective(signed), np.tile(w0, (len(signed), 1)))
    assert_array_equal(fit.exists, [exists_by_linprog(s) for s in signed])
    at = objective(signed[fit.exists]).expand(fit.params[fit.exists])
    step = np.linalg.solve(at.hessian, at.score[..., None])[..., 0]
    assert (np.vecdot(step, at.score) < 1e-10).all()  # twice the loss left to gain
    assert_allclose(at.loss, fit.loss[fit.exists], atol=1e-8)


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from([3, 30, 1e4]), st.integers(-8, 8))
def test_the_fit_ignores_its_start_and_the_units(faithful, seed, distance, power):
    X, y = faithful(3).sample(100, rng=seed)
    units = np.array([10.0**power, 1, 1])
    start = distance * np.random.default_rng(seed).normal(size=3)
    fit = newton.minimize(objective(((X * units).T * y)[None]), (start / units)[None])
    expected = lc.MaxLikelihood().fit(lc.LogisticMachine(3), X, y)
    assert fit.exists[0]
    assert_allclose(fit.params[0] * units, expected, atol=5e-6)


def test_a_separable_sample_is_refused():
    with pytest.raises(lc.NoFitError, match="separable"):
        lc.MaxLikelihood().fit(lc.LogisticMachine(1), [[1], [-2], [0]], [1, -1, 1])


def test_failures_follow_the_exact_probability_of_separation(faithful):
    n, e = 20_000, 0.3251431747
    with pytest.warns(lc.LcbookWarning) as caught:
        curve = lc.simulate_curve(
            faithful(1), lc.MaxLikelihood(), [1, 4, 10], n_trials=n, rng=0
        )
    p = (1 - e) ** curve.train_sizes + e**curve.train_sizes
    assert (np.abs(curve.n_failed - n * p) <= 4 * np.sqrt(n * p * (1 - p))).all()
    assert np.isnan(curve.gen_excess[0]) and np.isfinite(curve.gen_excess[1:]).all()
    messages = " ".join(str(w.message) for w in caught)
    assert "NaN" in messages and f"{curve.n_failed[2]:,} of 20,000" in messages


@pytest.mark.slow
def test_a_network_that_runs_off_is_counted(network):
    with pytest.warns(lc.LcbookWarning, match="no MLE"):
        curve = lc.simulate_curve(
            network, lc.MaxLikelihood(), [100, 200], rng=0, keep_trials=True
        )
    assert_allclose(curve.n_failed / 2000, [0.25, 0.10], atol=0.03)
    assert np.isnan(curve.trials[0].params[:, 0]).sum() == curve.n_failed[0]


def test_a_network_fit_is_a_local_minimum(network):
    machine, (X, y) = network.machine, network.sample(3000, rng=0)
    w = lc.MaxLikelihood().fit(machine, X, y, start=[1, 0.3, 0.3])
    nearby = w + 1e-4 * np.random.default_rng(0).normal(size=(30, 3))
    least = min(machine.log_loss(v, X, y).sum() for v in nearby)
    assert machine.log_loss(w, X, y).sum() < least
