"""To and from sympy, part by part. sympy never reads a string, and is imported late."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from math import inf
from typing import Any

from flint import fmpz

from ..kernel.errors import Error
from ..kernel.terms import Term, subterms
from .entries import Expression
from .notation import Form, is_builtin, notation, shallow
from .reading import parse_term
from .scope import Scope
from .syntax import is_name

MAX_EVALUATED_BITS = 1_000_000  # a larger power of numbers is handed over unevaluated

_FUNCTIONS = {
    **{name: name for name in ("sqrt", "exp", "log", "sin", "cos", "tanh", "erf", "floor")},
    **{name: name for name in ("factorial", "binomial")},
    **{"abs": "Abs", "ceil": "ceiling", "max": "Max", "min": "Min"},
}
_OUR_FUNCTIONS = {theirs: ours for ours, theirs in _FUNCTIONS.items()}
# sympy decides these with floats when their arguments are numbers, and is sometimes wrong.
_DECIDING = ("abs", "floor", "ceil", "max", "min", "factorial", "binomial")
_CONNECTIVES = {"and": "And", "or": "Or", "not": "Not", "implies": "Implies", "iff": "Equivalent"}
_INFIX = {"Add": "+", "Mul": "*", "Pow": "^", "And": "and", "Or": "or", "Implies": "implies"}
_ASSUMED = (
    *(("zero", "{} == 0"), ("positive", "{} > 0"), ("negative", "{} < 0")),
    *(("nonnegative", "{} >= 0"), ("nonpositive", "{} <= 0"), ("nonzero", "{} != 0")),
)
_PARITY = (("even", "{0} == 2*floor({0}/2)"), ("odd", "{0} == 2*floor({0}/2) + 1"))


def to_sympy(term: Term, symbols: Mapping[str, Any] | None = None) -> Any:
    """Variables become plain symbols, unless `symbols` has one of that name."""
    own = {name for name, _ in term.free}
    own.update(
        part.value.name for part in subterms(term) if part.op == "const" and not is_builtin(part)
    )
    with shallow():
        return _Exporter(own, symbols or {}).convert(notation(term))


class _Exporter:
    def __init__(self, own: set[str], symbols: Mapping[str, Any]) -> None:
        import sympy

        self.sympy, self.own, self.symbols = sympy, own, symbols

    def convert(self, item: Form) -> Any:
        sympy, (kind, text, parts) = self.sympy, item
        if kind == "call" and parts[0].kind == "name":
            return self._call(parts[0].text, [self.convert(part) for part in parts[1:]])
        args = [self.convert(part) for part in parts]
        match kind:
            case "number":
                return sympy.Integer(int(fmpz(text)))
            case "name" if text in ("pi", "true", "false") and text not in self.own:
                return getattr(sympy, text)
            case "name":
                return self.symbols.get(text, sympy.Symbol(text))
            case "sum" | "product" | "list":
                return {"sum": sympy.Add, "product": sympy.Mul, "list": sympy.Tuple}[kind](*args)
            case "minus":
                return sympy.Mul(-1, *args)
            case "quotient":
                return args[0] / args[1]
            case "power":
                return sympy.Pow(*args, evaluate=not _is_huge(*args))
            case "chain":
                links = zip(args, args[1:], text.split(), strict=False)
                return sympy.And(*[sympy.Rel(*link, evaluate=False) for link in links])
            case "if":
                return sympy.Piecewise((args[1], args[0]), (args[2], True), evaluate=False)
            case "index" if args[0].is_Symbol:
                return sympy.IndexedBase(args[0])[tuple(args[1:])]
            case "index":
                return sympy.Function("entry")(*args)
            case "function":
                return sympy.Lambda(tuple(args[:-1]), args[-1])
            case "declaration":
                return args[0]
        if kind in _CONNECTIVES:
            return getattr(sympy, _CONNECTIVES[kind])(*args)
        raise Error(f"sympy has no counterpart of `{text or kind}` in this term")

    def _call(self, name: str, args: list[Any]) -> Any:
        sympy = self.sympy
        match "" if name in self.own else name, args:
            case "sum" | "prod", [body, index, lo, hi]:
                # sympy gives a reversed range a value of its own; ours is empty.
                top = hi if (hi - lo + 1).is_nonnegative else sympy.Max(hi, lo - 1)
                return (sympy.Sum if name == "sum" else sympy.Product)(body, (index, lo, top))
            case "log2", [x]:
                return sympy.log(x, 2)
            case "relu", [x]:
                return self._call("max", [x, sympy.Integer(0)])
            case "generalized_relu", [r, s, x]:
                test = sympy.Ge(x, 0, evaluate=bool(x.is_Rational))
                return sympy.Piecewise((r * x, test), (s * x, True))
            case "sigmoid", [x]:
                return 1 / (1 + sympy.exp(-x))
            case "softplus", [x]:
                return sympy.log(1 + sympy.exp(x))
            case known, _ if known in _FUNCTIONS:
                function = getattr(sympy, _FUNCTIONS[name])
                if name in _DECIDING and any(arg.is_number for arg in args):
                    return function(*args, evaluate=all(_is_small(arg) for arg in args))
                return function(*args)
        return sympy.Function(name)(*args)


def _is_small(value: Any) -> bool:
    return not value.is_number or bool(value.is_Rational and abs(value) < 10_000)


def _is_huge(base: Any, exponent: Any) -> bool:
    if not (base.is_number and exponent.is_number):
        return False
    bits = (abs(base.p) * base.q).bit_length() if base.is_Rational else 64
    return not exponent.is_Rational or bool(abs(exponent) * bits > MAX_EVALUATED_BITS)


def from_sympy(expression: Any, given: Any = "", scope: Scope | None = None) -> Expression:
    """The symbols' assumptions become hypotheses."""
    return parse_term(*as_text(expression, given), scope)


def as_text(claim: Any, given: Any = "") -> tuple[str, str]:
    """A claim and its hypotheses, each text or sympy (or a list of them), in the claim language."""
    importer = _Importer()
    listed = given if isinstance(given, list | tuple) else [] if given is None else [given]
    with shallow():
        text, *hypotheses = [
            item if isinstance(item, str) else importer.convert(item) for item in (claim, *listed)
        ]
    hypotheses = [*importer.assumptions(), *hypotheses]
    return text, ", ".join(item for item in hypotheses if item.strip())


class _Importer:
    def __init__(self) -> None:
        self.symbols: dict[str, Any] = {}
        self.indices: dict[Any, str] = {}

    def assumptions(self) -> list[str]:
        found = []
        for name, symbol in sorted(self.symbols.items()):
            if symbol.is_real:
                found.append(f"{name} in {'Int' if symbol.is_integer else 'Real'}")
                for table in (_ASSUMED, _PARITY):
                    met = [text for fact, text in table if getattr(symbol, f"is_{fact}")]
                    found += [text.format(name) for text in met[:1]]
        return found

    def _name(self, name: str) -> str:
        if not is_name(name):
            raise Error(f"the sympy name {name!r} is not a name in the claim language; rename it")
        return name

    def _symbol(self, symbol: Any) -> str:
        name = self._name(symbol.name)
        if symbol.is_real is False or symbol.is_commutative is False:
            raise Error(f"the sympy symbol {name} is not a real number")
        if name in ("pi", "π", "true", "false") or self.symbols.setdefault(name, symbol) != symbol:
            raise Error(f"two different things are named {name}; rename the sympy symbol")
        return name

    def _ranged(self, name: str, body: Any, limits: tuple[Any, ...]) -> str:
        if not limits:
            return self.convert(body)
        *inner, (index, lo, hi) = limits
        bounds, saved = f"{self.convert(lo)}, {self.convert(hi)}", self.indices
        taken = {getattr(free, "name", "") for free in body.free_symbols - {index}}
        written = index.name if is_name(index.name) else "j"
        while written in taken or written in self.indices.values():
            written += "'"
        self.indices = {**saved, index: written}
        text = f"{name}({self._ranged(name, body, tuple(inner))}, {written}, {bounds})"
        self.indices = saved
        return text

    def _operand(self, value: Any) -> str:
        text = self.convert(value)
        return text if text.isalnum() else f"({text})"

    def convert(self, value: Any) -> str:
        import sympy
        from sympy.core.function import AppliedUndef
        from sympy.logic.boolalg import BooleanAtom

        if isinstance(value, bool | BooleanAtom):
            return "true" if value else "false"
        if isinstance(value, int | float | Fraction | sympy.Float):
            if value != value or abs(value) == inf:
                raise Error(f"{value} is not a real number")
            value = sympy.Rational(value)
        if not isinstance(value, sympy.Basic):
            raise Error(f"expected text or a sympy expression, not {type(value).__name__}")
        kind, args = type(value).__name__, value.args
        if value.is_Rational:
            return str(fmpz(value.p)) + ("" if value.q == 1 else f"/{fmpz(value.q)}")
        if isinstance(value, sympy.Symbol):
            return self.indices.get(value) or self._symbol(value)
        if isinstance(value, AppliedUndef):
            return f"{self._name(kind)}({', '.join(map(self.convert, args))})"
        if kind in ("Pi", "Exp1"):
            return "pi" if kind == "Pi" else "exp(1)"
        if kind == "Pow" and args[1] in (sympy.S.Half, sympy.S.NegativeOne):
            return f"{'1/' if args[1] == -1 else 'sqrt'}({self.convert(args[0])})"
        if kind in _INFIX or value.is_Relational or (kind == "Equivalent" and len(args) == 2):
            sign = value.rel_op if value.is_Relational else _INFIX.get(kind, "iff")
            return f" {sign} ".join(map(self._operand, args))
        if kind == "Not":
            return f"not {self._operand(args[0])}"
        if kind in _OUR_FUNCTIONS:
            return f"{_OUR_FUNCTIONS[kind]}({', '.join(map(self.convert, args))})"
        if kind == "Mod":
            a, b = map(self._operand, args)
            return f"{a} - {b}*floor({a}/{b})"
        if kind in ("Sum", "Product"):
            return self._ranged("sum" if kind == "Sum" else "prod", value.function, value.limits)
        if kind == "Indexed":
            return f"{self._name(value.base.name)}[{', '.join(map(self.convert, value.indices))}]"
        if kind == "Tuple":
            return f"[{', '.join(map(self.convert, args))}]"
        if kind == "Piecewise" and args[-1].cond is sympy.true:
            tests = [f"if {self.convert(c)} then {self._operand(x)} else " for x, c in args[:-1]]
            return "".join(tests) + self.convert(args[-1].expr)
        advice = "; its last condition must be True" if kind == "Piecewise" else ""
        raise Error(f"sympy's {kind} has no counterpart in the claim language{advice}")
