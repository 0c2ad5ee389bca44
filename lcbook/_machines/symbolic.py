"""Machines whose output is any smooth formula."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from sympy.core.function import AppliedUndef

from lcbook._families.base import Family
from lcbook._families.logit import Logit
from lcbook._machines.base import Machine
from lcbook._machines.samples import Outputs, Samples
from lcbook._support import Array, checks

_Symbols = tuple[sp.Symbol, ...]


@dataclass(frozen=True)
class SymbolicMachine(Machine):
    """A machine with any smooth f, given as a SymPy expression.

    SymPy takes the first and second derivatives, which are compiled to NumPy.

    Parameters
    ----------
    f : sympy.Expr
        Twice differentiable in the parameters.
    inputs, params : sequence of sympy.Symbol
        The components of x and of w, in order.
    family : Logit, Probit, Gaussian or Poisson, default Logit()
        The label's distribution, given the output η = βf.
    beta : float, default 1
        The inverse temperature β.

    Examples
    --------
    >>> import lcbook as lc
    >>> import sympy as sp
    >>> x, a, b = sp.symbols("x a b")
    >>> machine = lc.SymbolicMachine(a * sp.tanh(b * x), inputs=[x], params=[a, b])
    >>> machine.at([3.0, 1.0])([[0.5]]).round(3)
    array([0.8])
    """

    f: sp.Expr
    _: KW_ONLY
    inputs: Sequence[sp.Symbol]
    params: Sequence[sp.Symbol]
    beta: float = 1.0
    family: Family = Logit()

    def __post_init__(self) -> None:
        f, family = self.f, self.family
        if not isinstance(f, sp.Expr) or f.is_Matrix:
            raise ValueError(f"f must be a scalar SymPy expression, not {f!r}")
        inputs, params = (_symbols(k, vars(self)[k]) for k in ("inputs", "params"))
        if both := set(inputs) & set(params):
            raise ValueError(f"inputs and params both list {_names(both)}")
        if unknown := (f.free_symbols | f.atoms(AppliedUndef)) - {*inputs, *params}:
            names = _names(unknown)
            raise ValueError(f"f holds {names}, which is in neither inputs nor params")
        if f.has(sp.I, sp.nan, sp.zoo):
            raise ValueError(f"f must be real and finite, not {f}")
        checks.instance("family", family, Family, "lc.Logit()")
        if family.n_outputs != 1:
            raise ValueError(
                f"family must have one output, as f is one number, but {family!r} has "
                f"{family.n_outputs}; use lc.LinearMachine"
            )
        beta = checks.positive("beta", self.beta)
        vars(self).update(inputs=inputs, params=params, beta=beta, n_inputs=len(inputs))
        vars(self).update(n_params=len(params), is_linear=self._compiled.is_linear)

    def outputs(self, w: Array, x: Array) -> Array:
        shape = (max(len(w), len(x)), w.shape[1], x.shape[2])
        inputs, params = x.swapaxes(0, 1)[:, :, None], w.transpose(2, 0, 1)[..., None]
        [value] = self._compiled.value(*inputs, *params)
        return np.multiply(value, self.beta, out=np.empty(shape))[:, :, None]

    def objective(self, x: Array, y: Array) -> Samples:
        if self.is_linear:
            origin = np.zeros((len(x), self.n_params))
            return Samples(self.family, self._differentiate(origin, x).slopes, y)
        return Samples(self.family, x, y, self._differentiate)

    @np.errstate(all="ignore")
    def _differentiate(self, w: Array, x: Array) -> Outputs:
        compiled, m = self._compiled, self.n_params
        terms = compiled.derivatives(*x.swapaxes(0, 1), *w.T[..., None])
        scaled = np.empty((len(x), len(terms), x.shape[2]))
        for i, term in enumerate(terms):
            np.multiply(term, self.beta, out=scaled[:, i])
        second = zip(compiled.pairs, scaled.swapaxes(0, 1)[m + 1 :], strict=True)
        return Outputs(scaled[:, :1], scaled[:, 1 : m + 1], dict(second))

    @property
    def _compiled(self) -> "_Compiled":
        return _compile(self.f, self.inputs, self.params)


class _Compiled(NamedTuple):
    value: Callable[..., Any]
    derivatives: Callable[..., Any]
    pairs: list[tuple[int, int]]
    is_linear: bool


# Kept outside the machine, which then pickles as plain SymPy for other processes.
@lru_cache(maxsize=128)
def _compile(formula: sp.Expr, inputs: _Symbols, params: _Symbols) -> _Compiled:
    real = {s: sp.Dummy(real=True) for s in (*inputs, *params)}
    f, w = formula.xreplace(real), [real[s] for s in params]
    first = [f.diff(s) for s in w]
    second = {(i, j): first[i].diff(w[j]) for i in range(len(w)) for j in range(i + 1)}
    second = {pair: d for pair, d in second.items() if d != 0}
    # The derivative of u**b in b is u**b log u, which tends to 0 with u.
    bases = {power.base for power in f.atoms(sp.Pow) if power.exp.has(*w)}
    logs = {sp.log(u): sp.log(sp.Piecewise((1, sp.Eq(u, 0)), (u, True))) for u in bases}
    terms = [f, *(d.xreplace(logs) for d in (*first, *second.values()))]
    if any(d.has(sp.Derivative, sp.DiracDelta) for d in terms) or _has_corner(f, w):
        raise ValueError(f"f must be twice differentiable in params: {formula}")
    value, derivatives = (_to_numpy([*real.values()], e, formula) for e in ([f], terms))
    is_linear = not second and f.subs(dict.fromkeys(w, 0)) == 0
    return _Compiled(value, derivatives, list(second), is_linear)


def _has_corner(f: sp.Expr, w: list[sp.Dummy]) -> bool:
    """Whether f or its gradient may jump at a border that moves with the parameters.

    SymPy differentiates a Piecewise piece by piece, so K* would lack the jump.
    """
    terms = sp.Matrix([f, *(f.diff(s) for s in w)])
    for test in f.atoms(sp.Lt, sp.Le, sp.Gt, sp.Ge):
        if test.has(*w):
            jump = terms.xreplace({test: sp.true}) - terms.xreplace({test: sp.false})
            borders = []
            with suppress(NotImplementedError):
                borders = sp.solve(test.lhs - test.rhs, dict=True)
            if not borders or any(any(sp.simplify(jump.subs(b))) for b in borders):
                return True
    return False


def _to_numpy(symbols: list[Any], terms: list[Any], f: sp.Expr) -> Callable[..., Any]:
    def real(*args: Array) -> list[Array]:
        with np.errstate(all="ignore"):
            values = compiled(*args)
        # Some of SciPy's functions, such as lambertw, always answer in complex numbers.
        return [
            np.where(v.imag, np.nan, v.real) if np.iscomplexobj(v) else v
            for v in values
        ]

    try:
        compiled = sp.lambdify(symbols, terms, ["scipy", "numpy"], cse=True)
        real(*np.ones((len(symbols), 2)))
    except (NameError, NotImplementedError, TypeError, ValueError) as error:
        raise ValueError(f"f cannot be evaluated with NumPy: {f} ({error})") from None
    return real


def _symbols(name: str, value: Any) -> _Symbols:
    listed = np.iterable(value) or isinstance(value, sp.MatrixBase)
    symbols = tuple(value) if listed else (value,)
    if not symbols or not all(isinstance(s, sp.Symbol) for s in symbols):
        raise ValueError(f"{name} must list one or more SymPy symbols, not {value!r}")
    if len(set(symbols)) < len(symbols):
        raise ValueError(f"{name} lists a symbol twice: {list(symbols)}")
    return symbols


def _names(symbols: set[Any]) -> str:
    return ", ".join(sorted(map(str, symbols)))
