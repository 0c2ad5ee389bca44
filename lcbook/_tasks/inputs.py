"""The distributions p(x) of the inputs: how to draw from each, and integrate."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from lcbook._numerics import scipy_distributions as scipy
from lcbook._numerics.quadrature import Rule, normal_grid, product, shifted_nets
from lcbook._support import Array, checks

_LARGEST_GRID = 2**22
_LARGEST_SOBOL = 2**17
_MOST_INPUTS = 1000
_MOST_ATOMS = 2**12


class Rows(NamedTuple):
    """Equally likely rows."""

    columns: Array  # (d, n)

    def draw(self, rng: np.random.Generator, n_trials: int, size: int) -> Array:
        """Inputs of shape (trials, d, t)."""
        picks = rng.integers(self.columns.shape[1], size=(n_trials, size))
        return self.columns.take(picks, axis=1).transpose(1, 0, 2)

    def rules(self) -> Iterator[Rule]:
        """Ever finer rules. A distribution that has just one is summed exactly."""
        nodes, counts = np.unique(self.columns, axis=1, return_counts=True)
        yield Rule(np.ascontiguousarray(nodes), counts / counts.sum())


@dataclass(frozen=True, eq=False)
class Independent:
    """One SciPy distribution for each input."""

    marginals: Sequence[Any]

    def draw(self, rng: np.random.Generator, n_trials: int, size: int) -> Array:
        columns = [scipy.draw(each, (n_trials, size), rng) for each in self.marginals]
        return np.stack(columns, axis=1)

    @property
    def has_grid(self) -> bool:
        """Whether the rules are grids, which can all miss the same narrow feature."""
        _, n_smooth, n_atoms = self._atoms
        return 0 < n_smooth <= 3 and n_atoms * 80**n_smooth <= _LARGEST_GRID

    def rules(self) -> Iterator[Rule]:
        if len(self.marginals) > _MOST_INPUTS:
            raise ValueError(
                f"the machine has {len(self.marginals):,} inputs, and the limit for "
                f"integrating over their distribution is {_MOST_INPUTS:,}"
            )
        atoms, n_smooth, n_atoms = self._atoms
        if n_smooth == 0 and n_atoms <= _LARGEST_SOBOL:
            return iter([product([rule for rule in atoms if rule])])
        return self._grids() if self.has_grid else self.sobol_rules()

    def sobol_rules(self) -> Iterator[Rule]:
        from scipy.stats import qmc  # slow to import

        for power in range(13, _LARGEST_SOBOL.bit_length()):
            # Fixed, different scramblings: the rules repeat, but do not err alike.
            cube = qmc.Sobol(len(self.marginals), rng=power).random_base2(power)
            yield self._from_cube(cube + 2.0**-31)

    def random_rules(self, n_rules: int, n_nodes: int) -> Iterator[Rule]:
        """Independent, unbiased rules, whose scatter measures their error."""
        rng, d = np.random.default_rng(0), len(self.marginals)
        return map(self._from_cube, shifted_nets((n_rules,), n_nodes, d, rng))

    def _from_cube(self, cube: Array) -> Rule:
        nodes = np.array(list(map(scipy.quantile, self.marginals, cube.T)))
        return Rule(self._mix(nodes), np.full(len(cube), 1 / len(cube)))

    def _grids(self) -> Iterator[Rule]:
        atoms, n_smooth, n_atoms = self._atoms
        n_nodes = 128 if n_smooth == 1 else 30
        while n_atoms * n_nodes**n_smooth <= _LARGEST_GRID and n_nodes <= 2**18:
            z, shares = normal_grid(n_nodes)
            pairs = zip(self.marginals, atoms, strict=True)
            axes = [r or Rule(scipy.from_normal(each, z), shares) for each, r in pairs]
            nodes, weights = product(axes)
            yield Rule(self._mix(nodes), weights)
            n_nodes = 2 * round(n_nodes * 2 ** (1 / n_smooth) / 2)

    def _mix(self, values: Array) -> Array:
        """The inputs (..., d, n) that the marginals' values stand for."""
        return values

    @cached_property
    def _atoms(self) -> tuple[list[Rule | None], int, int]:
        """Each input's exact rule, how many have none, and the size of the product."""
        atoms = list(map(_exact_rule, self.marginals))
        n_atoms = math.prod(len(rule.nodes) for rule in atoms if rule)
        return atoms, sum(rule is None for rule in atoms), n_atoms


class _Normal:
    """All that a rule needs of scipy.stats.norm, which is slow to import."""

    ppf = ndtri

    def isf(self, u: Array) -> Array:
        return -ndtri(u)


class StandardNormal(Independent):
    """N(0, I)."""

    def draw(self, rng: np.random.Generator, n_trials: int, size: int) -> Array:
        return self._mix(rng.standard_normal((n_trials, len(self.marginals), size)))


@dataclass(frozen=True, eq=False)
class _Correlated(StandardNormal):
    mean: Array
    root: Array  # of the covariance

    def _mix(self, values: Array) -> Array:
        return self.root @ values + self.mean[:, None]


Inputs = Rows | Independent


def read(inputs: Any, n_inputs: int) -> Inputs:
    """Interpret the `inputs` argument of a task."""
    if inputs is None:
        return StandardNormal([_Normal()] * n_inputs)
    if hasattr(inputs, "cov_object"):  # a frozen multivariate_normal
        mean = checks.vector("the mean of inputs", inputs.mean, n_inputs)
        values, vectors = np.linalg.eigh(inputs.cov)
        root = vectors * np.sqrt(np.maximum(values, 0))
        return _Correlated([_Normal()] * n_inputs, mean, root)
    listed = inputs if isinstance(inputs, list | tuple) else [inputs]
    if not any(scipy.is_distribution(each) or hasattr(each, "rvs") for each in listed):
        return Rows(np.ascontiguousarray(checks.rows("inputs", inputs, n_inputs).T))
    if len(listed) != n_inputs or not all(map(scipy.is_distribution, listed)):
        raise ValueError(
            f"inputs must list {n_inputs} scipy.stats distributions of one number, but "
            f"lists {sum(map(scipy.is_distribution, listed))}. Correlated inputs can "
            "be a frozen multivariate_normal, or an array of rows"
        )
    for i, marginal in enumerate(listed):
        least = np.nan
        with suppress(TypeError):
            least = marginal.support()[0]
        if np.ndim(least) or np.isnan(least):
            raise ValueError(
                f"inputs[{i}] must be a distribution of one number, with valid "
                "parameters, such as scipy.stats.uniform(-1, 2)"
            )
    return Independent(tuple(listed))


def _exact_rule(marginal: Any) -> Rule | None:
    """The values of a discrete distribution, or None if they are too many to list."""
    if not scipy.is_discrete(marginal):
        return None
    if hasattr(marginal, "xk"):
        values = np.asarray(marginal.xk, dtype=float)
    else:
        scipy.require_light_tail("inputs", marginal, _MOST_ATOMS)
        low, high = scipy.quantile(marginal, np.array([1e-14, 1 - 1e-14]))
        values = np.arange(low, min(high, low + _MOST_ATOMS - 1) + 0.5)
    weights = marginal.pmf(values)
    return Rule(values, weights) if abs(weights.sum() - 1) < 1e-12 else None
