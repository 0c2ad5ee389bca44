"""Control variates: terms of the excess loss's Taylor expansion, less their means.

Take coordinates in which K* = I and the first axis points along w*. For one sample
let a be the mean score at w*, I + B the mean Hessian of the loss, and C + D its mean
third derivative, so that a, B and D are means of t independent, centred examples.
The fit is ŵ − w* = a − Ba − C[a, a]/2 + …, and both excess losses are polynomials in
a, B and D that start with ±|a|²/2.

A product of k such means has an exact expectation at every t. Each example must
appear at least twice, or its factor averages to zero. So the expectation is the
product for one example, over t^(k−1), plus for k = 4 the ways of pairing the factors
between two examples, times (t − 1)/t³.
"""

from weakref import WeakKeyDictionary

import numpy as np
from scipy.linalg import null_space, solve_triangular

from lcbook._machines.samples import SampleExpansion
from lcbook._support import Array
from lcbook._tasks.optimum import Optimum
from lcbook._tasks.population import Population

# Beyond this many parameters the m³ numbers in C cost more than they save.
_LARGEST_QUARTIC = 40


class Controls:
    """The controls of one task. Building them integrates over one example."""

    def __init__(self, optimum: Optimum) -> None:
        w, hessian = optimum.params, optimum.moments.hessian
        m, self._family = len(w), optimum.working.machine.family
        root = np.linalg.cholesky(hessian).T
        first = root @ w if w.any() else np.eye(m)[0]
        first = first / np.linalg.norm(first)
        turn = np.column_stack([first, null_space(first[None])])
        self._basis = solve_triangular(root, turn)  # columns: the new axes
        self._inverse = self._basis @ self._basis.T
        self._slack = m * (1e-3 + 3 * optimum.accuracy)
        self._quartic = m <= _LARGEST_QUARTIC
        # Each term is split into parts along w* and across it. Higher terms, which
        # are left out, lean on the two parts differently.
        self._parts = np.stack([np.arange(m) == 0, np.arange(m) > 0]).astype(float)

        pairings = self._integrate_tensors(optimum.working, w) if self._quartic else []
        mean: Array = np.zeros(1)
        square: Array = np.zeros(1)
        for weights, y, at in optimum.working.examples(w):
            values, self._degrees = self._terms(y, at)
            mean, square = mean + values @ weights, square + values**2 @ weights
        self._single_mean = np.where(self._degrees > 1, mean, 0)
        self._square = square
        self._paired = np.append(np.zeros(len(mean) - len(pairings)), pairings)

    def evaluate(self, y: Array, at: SampleExpansion) -> Array:
        """The controls (trials, k), of mean zero and size O(1), from samples at w*."""
        t, values = float(y.shape[1]), self._terms(y, at)[0].T
        values -= self._single_mean / t ** (self._degrees - 1)
        values -= self._paired * (t - 1) / t**3
        return values * t ** (self._degrees / 2)

    def trusted(self, values: Array, size: int, n_fits: int) -> Array:
        """Which controls to use, given their values (trials, k) at one size."""
        m = len(self._basis)
        # Each degree leaves a smaller but more skewed remainder, whose spread takes
        # more trials to estimate, the more so when there are few parameters.
        needed = np.array([100, 100, max(200, 1000 / m), max(400, 4000 / m)])
        # With heavy-tailed inputs a control's mean can rest on examples too rare to
        # have been drawn. It then varies less than single examples alone would make it.
        single = self._square - self._single_mean**2
        least = single * float(size) ** (1 - self._degrees)
        return (n_fits >= needed[self._degrees - 1]) & (2 * values.var(axis=0) > least)

    def verify(self, values: Array, size: int) -> None:
        """Test the quadrature against the simulation's own draws.

        The controls of degree one are means of all the examples drawn, less what the
        quadrature claims for them.
        """
        means, single = (a[..., self._degrees == 1] for a in (values, self._square))
        variance = np.maximum(means.var(axis=0), single)
        allowed = 6 * np.sqrt(variance / len(means)) + self._slack * np.sqrt(size)
        if len(means) >= 100 and (np.abs(means.mean(axis=0)) > allowed).any():
            raise ValueError(
                f"At t = {size}, the examples drawn contradict the task's integrals, "
                "so w* and H* cannot be trusted. Has the truth changed since the task "
                "was made, or has it a feature too narrow to integrate?"
            )

    def _third(self, y: Array, at: SampleExpansion) -> Array | None:
        """Each example's third derivative in η, if the family gives it."""
        return self._family.third(y, at.first[:, 0], at.second[:, 0, 0])

    def _terms(self, y: Array, at: SampleExpansion) -> tuple[Array, Array]:
        """The terms (k, trials), and their degrees.

        `_integrate_tensors` follows the order of those of degree four.
        """
        m, t = len(self._basis), y.shape[1]
        a = at.score @ self._basis / t
        shift = a @ self._basis.T
        Ba = (at.hessian @ shift[..., None])[..., 0] @ self._basis / t - a
        flat, axis = at.hessian.reshape(-1, m * m), self._basis[:, 0]
        B_first = flat @ np.outer(axis, axis).ravel() / t - 1  # B[0, 0]
        trace_B = flat @ self._inverse.ravel() / t - m

        def split(u: Array, v: Array) -> Array:
            return self._parts @ (u * v).T

        first, (along, across) = a[:, 0], split(a, a)
        terms = {
            1: [first, B_first, trace_B],
            2: [along, across, Ba[:, 0], first * B_first],
            3: [*split(a, Ba), along * B_first, first * along, first * across],
        }
        if self._quartic:
            Caa, Daaa = _contract(self._C, a), -np.vecdot(_contract(self._C_flat, a), a)
            if (third := self._third(y, at)) is not None:
                change = (shift[:, None] @ at.slopes)[:, 0]
                Daaa += np.vecdot(third * change, change * change) / t
            terms[3] += [np.vecdot(Caa, a)]
            terms[4] = [along * along, along * across, across * across]
            terms[4] += [*split(Ba, Ba), *split(Caa, Ba), *split(Caa, Caa), Daaa]
        degrees = np.repeat(list(terms), [len(each) for each in terms.values()])
        return np.concatenate(list(terms.values())), degrees

    def _integrate_tensors(self, population: Population, w: Array) -> list[float]:
        """Find C, and return the sum over pairings for each term of degree four."""
        m, basis = len(w), self._basis
        G = basis.T @ population.moments(w).score_cov @ basis
        # For one example, with score g, centred Hessian h and third derivative d:
        gh: Array = np.zeros((m, m * m))  # E g⊗h
        C: Array = np.zeros((m, m * m))  # E d
        hGh = np.zeros((m, m))  # E hGh
        dgG = 0.0  # E d[g, G]
        for weights, y, at in population.examples(w):
            g = at.score @ basis
            h = basis.T @ at.hessian @ basis - np.eye(m)
            gh += (g.T * weights) @ h.reshape(-1, m * m)
            hGh += np.tensordot(weights, h @ G @ h, 1)
            if (third := self._third(y, at)) is None:
                continue
            third, slopes = weights * third[:, 0], at.slopes[..., 0] @ basis
            squares = slopes[:, :, None] * slopes[:, None]
            C += (slopes.T * third) @ squares.reshape(-1, m * m)
            dgG += third @ (np.vecdot(slopes, g) * np.vecdot(slopes @ G, slopes))
        gh, C = gh.reshape(m, m, m), C.reshape(m, m, m)
        self._C_flat = C
        if third is None or not population.machine.is_linear:
            # Any fixed C keeps the means exact, so a finite difference is enough.
            points = np.concatenate([w + 1e-3 * basis.T, w - 1e-3 * basis.T])
            K = np.array([population.moments(v).hessian for v in points])
            C = basis.T @ (K[:m] - K[m:]) @ basis / 2e-3
            C = (C + C.mT) / 2
        self._C = C

        parts, CG = self._parts, C @ G
        trace, mixed = parts @ np.diag(G), parts @ G**2 @ parts.T
        aaaa = np.outer(trace, trace) + 2 * mixed
        mean_Ba, mean_Caa = np.einsum("iki->k", gh), np.einsum("kii->k", CG)
        BaBa = mean_Ba**2 + np.einsum("ikj,jki->k", gh, gh) + np.diag(hGh)
        CaaBa = mean_Caa * mean_Ba + 2 * np.einsum("kij,ikj->k", CG, gh)
        CaaCaa = mean_Caa**2 + 2 * np.einsum("kij,kji->k", CG, CG)
        squares = parts @ np.array([BaBa, CaaBa, CaaCaa]).T
        return [aaaa[0, 0], aaaa[0, 1], aaaa[1, 1], *squares.T.ravel(), 3 * dgG]


_BUILT: WeakKeyDictionary[Optimum, Controls] = WeakKeyDictionary()


def controls_of(optimum: Optimum) -> Controls:
    """The controls of a task, built once for as long as the task lives."""
    if optimum not in _BUILT:
        _BUILT[optimum] = Controls(optimum)
    return _BUILT[optimum]


def _contract(tensor: Array, a: Array) -> Array:
    """T[·, a, a] for each row of a."""
    m = a.shape[1]
    once = (a @ tensor.reshape(m * m, m).T).reshape(-1, m, m)
    return np.einsum("nij,nj->ni", once, a)
