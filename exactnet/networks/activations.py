"""Activation functions: the generalized ReLUs, and formulas in x."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

from flint import arb, fmpq

from ..evaluation.layers import Entry, as_sympy, is_sympy, tidy
from ..kernel.errors import Error
from .formulas import enclose, read_formula, sign, substituted, write_formula
from .values import exact, exact_vector


@dataclass(frozen=True)
class Activation:
    """With slopes (r, s), it is r x for x >= 0 and s x below."""

    name: str = field(compare=False)
    slopes: tuple[Entry, Entry] | None = None
    formula: Any = None  # in `symbol()`, where there are no slopes

    @cached_property
    def expression(self) -> Any:
        """A sympy expression in `symbol()`."""
        return self.formula if self.slopes is None else self.exact(symbol())

    def exact(self, value: Entry) -> Entry:
        """The exact value. Where a sign cannot be decided, it holds an explicit Max and Min."""
        if self.slopes is None:
            result = substituted(self.formula, symbol(), value)
            if self.name in SMOOTH:  # defined everywhere
                return tidy(result)
            return exact(result, f"the activation {self.name} at {value}")
        r, s = self.slopes
        if not any(map(is_sympy, (r, s, value))):
            return value * (r if value >= 0 else s)
        from sympy import Max, Min

        r, s, value = map(as_sympy, (r, s, value))
        side = sign(value)
        if side is None:
            return r * Max(0, value, evaluate=False) + s * Min(0, value, evaluate=False)
        return tidy(value * (r if side >= 0 else s))

    def ball(self, x: arb) -> arb:
        """An enclosure of the values on x, at the working precision."""
        if self.slopes is None:
            return enclose(self.formula, {symbol(): x})
        r, s = map(enclose, self.slopes)
        return r * x.max(arb(0)) + s * x.min(arb(0))

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"activation({self.name!r})"


RELU = Activation("relu", (fmpq(1), fmpq(0)))

# Each takes the sympy module and x.
SMOOTH: dict[str, Callable[[Any, Any], Any]] = {
    "exp": lambda sympy, x: sympy.exp(x),
    "tanh": lambda sympy, x: sympy.tanh(x),
    "sigmoid": lambda sympy, x: 1 / (1 + sympy.exp(-x)),
    "softplus": lambda sympy, x: sympy.log(1 + sympy.exp(x)),
    "silu": lambda sympy, x: x / (1 + sympy.exp(-x)),
    "gelu": lambda sympy, x: x * (1 + sympy.erf(x / sympy.sqrt(2))) / 2,
    "sin": lambda sympy, x: sympy.sin(x),
}


@cache
def symbol() -> Any:
    """The variable of every activation's expression."""
    from sympy import Symbol

    return Symbol("x", real=True)


def generalized_relu(r: Any, s: Any) -> Activation:
    """x -> r x for x >= 0, and s x below."""
    slopes = exact(r, "the slope r"), exact(s, "the slope s")
    if slopes == RELU.slopes:
        return RELU
    return Activation("generalized_relu({}, {}, x)".format(*map(write_formula, slopes)), slopes)


def activation(value: Any) -> Activation:
    """From a name, a formula in one variable (text or sympy), or the slopes (r, s)."""
    if isinstance(value, Activation):
        return value
    if isinstance(value, tuple | list) and len(value) == 2:
        return generalized_relu(*exact_vector(value, "the activation's slopes"))
    if isinstance(value, str):
        return _named(value.strip())
    if is_sympy(value):
        return _from_formula(exact(value, "the activation"))
    raise Error(f"an activation is a name, a formula in x or two slopes, not {value!r}")


@cache
def _named(text: str) -> Activation:
    name = text.lower()
    if name == "relu":
        return RELU
    if name in SMOOTH:
        import sympy

        return Activation(name, None, tidy(SMOOTH[name](sympy, symbol())))
    if text.isidentifier() and text != "x":
        raise Error(f"unknown activation {text}: use relu, {', '.join(SMOOTH)}, or a formula in x")
    return _from_formula(exact(read_formula(text), "the activation"))


def _from_formula(formula: Any) -> Activation:
    import sympy

    variables = as_sympy(formula).free_symbols
    if len(variables) != 1:
        raise Error(f"an activation is a formula in one variable; {formula} has {len(variables)}")
    formula = tidy(formula.xreplace(dict.fromkeys(variables, symbol())))
    for name in SMOOTH:
        if _named(name).formula == formula:
            return _named(name)
    t = sympy.Dummy(positive=True)
    slopes = [sympy.expand(formula.subs(symbol(), side) / side) for side in (t, -t)]
    if all(slope.is_number for slope in slopes) and formula.subs(symbol(), 0) == 0:
        return generalized_relu(*slopes)
    return Activation(write_formula(formula), None, formula)
