"""Exact numbers: ints, fmpqs, and formulas whose balls are refined until a question is settled."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import reduce
from typing import Any

from flint import arb, ctx, fmpq, fmpz

from ..kernel.errors import Error, LimitError
from ..kernel.terms import Term, make, node, number
from .layers import as_sympy, is_sympy

MAX_BITS = 1_000_000  # a larger power or factorial is kept as a formula
PRECISIONS = (128, 512, 2048, 8192, 65536)
MAX_ALGEBRA = 2_000  # operations in a formula that is tested for being exactly 0

Number = Any  # an int, an fmpq or a Real
RATIONALS = (int, fmpq)
_hasty: ContextVar[bool] = ContextVar("hasty", default=False)


class Undecided(Error):
    """The value exists, but evaluation cannot tell what it is."""


class OutsideDomain(Error):
    """An operation has no value at its arguments."""


_BALLS: dict[str, Callable[..., arb]] = {
    "add": lambda *terms: reduce(operator.add, terms),
    "mul": lambda *factors: reduce(operator.mul, factors),
    "div": operator.truediv,
    "pow": operator.pow,
    "pi": arb.pi,
    "factorial": lambda n: (n + 1).gamma(),
    "max": arb.max,
    **{name: getattr(arb, name) for name in ("exp", "log", "sin", "cos", "erf", "floor")},
}


class Real:
    """An operation on exact numbers, or (`op` "symbolic") a sympy expression that has no ball."""

    __slots__ = ("args", "ball", "bits", "op", "source")

    def __init__(self, op: str, *args: Number, source: Any = None) -> None:
        self.op, self.args, self.source = op, args, source
        self.bits = 0
        self.ball = _NO_BALL

    def __add__(self, other: Number) -> Number:
        return self if _is(other, 0) else Real("add", self, other)

    def __mul__(self, other: Number) -> Number:
        return 0 if _is(other, 0) else self if _is(other, 1) else Real("mul", self, other)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Number:
        return Real("mul", -1, self)

    def __sub__(self, other: Number) -> Number:
        return 0 if other is self else self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    def __repr__(self) -> str:
        return f"<Real {ball(self)}>"


_NO_BALL = arb("nan")
PI = Real("pi")


def _is(x: Number, value: int) -> bool:
    return type(x) is not Real and x == value


def _parts(x: Real, wanted: Callable[[Real], bool]) -> list[Real]:
    """The wanted parts of x, operands first. No recursion, since formulas can be deep."""
    order, seen, pending = [], set(), [(x, False)]
    while pending:
        part, ready = pending.pop()
        if ready:
            order.append(part)
        elif part not in seen and wanted(part):
            seen.add(part)
            pending.append((part, True))
            pending += [(arg, False) for arg in part.args if type(arg) is Real]
    return order


def ball(x: Number, bits: int = PRECISIONS[0]) -> arb:
    """An enclosure of x, computed with this working precision."""
    if type(x) is Real and x.bits >= bits:
        return x.ball
    before, ctx.prec = ctx.prec, bits
    try:
        if type(x) is not Real:
            return arb(x)
        for part in _parts(x, lambda part: part.bits < bits and part.op != "symbolic"):
            operands = [arg.ball if type(arg) is Real else arb(arg) for arg in part.args]
            part.ball, part.bits = _BALLS[part.op](*operands), bits
        return x.ball
    finally:
        ctx.prec = before


@contextmanager
def hastily() -> Iterator[None]:
    """Give up early on a sign: a search has other candidates to try."""
    token = _hasty.set(True)
    try:
        yield
    finally:
        _hasty.reset(token)


def sign(x: Number) -> int:
    if type(x) is not Real:
        return 1 if x > 0 else -1 if x else 0
    for bits in PRECISIONS:
        enclosure = ball(x, bits)
        if enclosure > 0 or enclosure < 0 or enclosure.is_zero():
            return 1 if enclosure > 0 else -1 if enclosure < 0 else 0
        if bits == PRECISIONS[1] and _hasty.get():
            raise Undecided("cannot tell the sign of a number this close to 0")
        if bits == PRECISIONS[0] and not enclosure.is_finite() and _is_symbolic(x):
            return _assumed_sign(to_sympy(x))
        if bits == PRECISIONS[2]:
            if len(_parts(x, lambda _: True)) > MAX_ALGEBRA:
                break
            if _cancels(x):
                return 0
    raise Undecided(f"cannot decide the sign of a number in {ball(x).str(5)}")


def _is_symbolic(x: Real) -> bool:
    return any(part.op == "symbolic" for part in _parts(x, lambda _: True))


def _cancels(x: Real) -> bool:
    """Whether algebra alone turns x into 0. Nothing here compares numbers approximately."""
    import sympy

    if any(part.op in ("floor", "max") for part in _parts(x, lambda _: True)):
        return False
    try:
        expression = to_sympy(x)
    except LimitError:
        return False
    expression = expression.replace(
        lambda part: isinstance(part, sympy.log) and part.args[0].is_Rational,
        lambda part: sum(
            k * sympy.log(p) for p, k in sympy.factorrat(part.args[0], limit=10_000).items()
        ),
    )
    numerator = sympy.expand(sympy.expand(expression).as_numer_denom()[0])
    if numerator.has(sympy.sin, sympy.cos):
        numerator = sympy.expand(numerator.rewrite((sympy.sin, sympy.cos), sympy.exp))
    return numerator is sympy.S.Zero


def _assumed_sign(expression: Any) -> int:
    for form in (expression, expression.expand(), expression.factor()):
        if form.free_symbols and (form.is_positive or form.is_negative):
            return 1 if form.is_positive else -1
        if not form.free_symbols:
            return sign(exact(form))
    raise Undecided(f"cannot decide the sign of {expression}; give its symbols assumptions")


def compare(x: Number, y: Number) -> int:
    if type(x) is Real or type(y) is Real:
        return sign(x - y)
    return 1 if x > y else -1 if x < y else 0


def maximum(x: Number, y: Number) -> Number:
    if type(x) is not Real and type(y) is not Real:
        return x if x >= y else y
    try:
        return x if sign(x - y) >= 0 else y
    except Undecided:
        return Real("max", x, y)


def minimum(x: Number, y: Number) -> Number:
    return -maximum(-x, -y)


def absolute(x: Number) -> Number:
    return maximum(x, -x) if type(x) is Real else abs(x)


def floor(x: Number) -> Number:
    """An int, or a formula if x is symbolic or has too many digits."""
    if type(x) is not Real:
        return x if type(x) is int else int(x.floor())
    for bits in PRECISIONS:
        enclosure = ball(x, bits)
        if enclosure.is_finite() and enclosure.rad() < 0.25 and abs(enclosure) < arb(2) ** bits:
            mantissa, exponent = enclosure.mid().man_exp()
            shift = int(exponent)
            near = (
                int(mantissa) << shift if shift >= 0 else ((int(mantissa) >> -shift - 1) + 1) >> 1
            )
            return near - (sign(x - near) < 0)
        if bits == PRECISIONS[1] and _hasty.get():
            break
    return Real("floor", x)


def ceil(x: Number) -> Number:
    return -floor(-x)


def integer(x: Number) -> int:
    """x as an int, for a size or an index."""
    if type(x) is int:
        return x
    whole = floor(x)
    if type(whole) is Real:
        if ball(x).is_finite():
            raise LimitError("an integer is too large to write out")
        raise Undecided("a size or an index must be a known integer")
    if compare(x, whole):
        raise OutsideDomain("it is not an integer")
    return int(whole)


def total(terms: Sequence[Number]) -> Number:
    formulas = [term for term in terms if type(term) is Real]
    rationals = [term for term in terms if type(term) is not Real] if formulas else terms
    while len(rationals) > 16:  # in groups, so that few additions have large denominators
        rationals = [sum(rationals[i : i + 8]) for i in range(0, len(rationals), 8)]
    return Real("add", *formulas) + sum(rationals) if formulas else sum(rationals)


def product(factors: Sequence[Number]) -> Number:
    if any(_is(factor, 0) for factor in factors):
        return 0
    if any(type(x) is Real for x in factors) or sum(map(size, factors)) > MAX_BITS:
        return Real("mul", *factors)
    return math.prod(factors)


def size(x: Number) -> int:
    """The bits that x takes, if it is rational."""
    return x.bit_length() if type(x) is int else x.height_bits() if type(x) is fmpq else 0


def divide(x: Number, y: Number) -> Number:
    if sign(y) == 0:
        raise OutsideDomain("the divisor is 0")
    if type(y) is not Real:
        return x * (1 / fmpq(y))
    if type(x) is Real and x.op == y.op == "log":
        ratio = _rational_logarithm(x.args[0], y.args[0])
        if ratio is not None:
            return ratio
    return 0 if _is(x, 0) else Real("div", x, y)


def _rational_logarithm(x: Number, base: Number) -> fmpq | None:
    if type(x) is Real or type(base) is Real:
        return None
    x, base = fmpq(x), fmpq(base)
    if not 0 < size(x) * 12 < MAX_BITS:
        return None
    heights = [math.log(int(max(value.p, value.q))) for value in (x, base)]
    twelfths = 12 * heights[0] / heights[1]  # only a guess, which is then checked
    if abs(twelfths - round(twelfths)) > 1e-6:
        return None
    guess = fmpq(round(twelfths) * (1 if (x > 1) == (base > 1) else -1), 12)
    return guess if x ** int(guess.q) == base ** int(guess.p) else None


def power(base: Number, exponent: Number) -> Number:
    if type(exponent) is fmpq and exponent.q == 1:
        exponent = int(exponent.p)
    if type(exponent) is int:
        return _integer_power(base, exponent)
    side = sign(base)
    if side == 0:
        return _integer_power(0, sign(exponent))
    if side < 0:
        return _integer_power(base, integer(exponent))
    if _is(base, 1):
        return 1
    if type(exponent) is Real:
        return Real("pow", base, _moderate(exponent))
    if type(base) is not Real and exponent.q <= size(base):
        base, degree = fmpq(base), int(exponent.q)
        root = fmpq(base.p.root(degree), base.q.root(degree))
        if root**degree == base:
            return _integer_power(root, int(exponent.p))
    return Real("pow", base, exponent)


def _integer_power(base: Number, n: int) -> Number:
    if n < 0 and sign(base) == 0:
        raise OutsideDomain("0 has no negative power")
    if n in (0, 1):
        return base if n else 1
    if type(base) is Real:
        if base.op == "pow" and type(base.args[1]) is fmpq:
            return power(base.args[0], base.args[1] * n)
        return Real("pow", base, _moderate(n))
    if base in (0, 1, -1):
        return base if n % 2 else base * base
    if abs(n) * size(base) > (MAX_BITS // 100 if _hasty.get() else MAX_BITS):
        return Real("pow", base, _moderate(n))
    return base**n if n > 0 else fmpq(base) ** n


def _moderate(exponent: Number) -> Number:
    if abs(ball(exponent)) > _HUGE:
        raise LimitError(f"an exponent is larger than 2^{PRECISIONS[-2]}")
    return exponent


_HUGE = arb(2) ** PRECISIONS[-2]


def sqrt(x: Number) -> Number:
    if type(x) is Real and x.op == "symbolic" and x.source.is_nonnegative:
        return Real("pow", x, fmpq(1, 2))
    return power(x, fmpq(1, 2))


def exp(x: Number) -> Number:
    if type(x) is Real and x.op == "log":
        return x.args[0]
    return 1 if _is(x, 0) else Real("exp", _moderate(x))


def log(x: Number) -> Number:
    if type(x) is Real and x.op == "exp":
        return x.args[0]
    if sign(x) <= 0:
        raise OutsideDomain("its argument is not positive")
    return 0 if _is(x, 1) else Real("log", x)


def sin(x: Number) -> Number:
    return 0 if _is(x, 0) else Real("sin", x)


def cos(x: Number) -> Number:
    return 1 if _is(x, 0) else Real("cos", x)


def erf(x: Number) -> Number:
    return 0 if _is(x, 0) else Real("erf", x)


def factorial(n: Number) -> Number:
    if type(n) is not Real and n * size(n) <= (MAX_BITS // 100 if _hasty.get() else MAX_BITS):
        return int(fmpz.fac_ui(integer(n)))  # type: ignore[arg-type]
    return Real("factorial", _moderate(n))


def binomial(n: Number, k: Number) -> Number:
    n, k = integer(n), integer(k)
    k = min(k, n - k)
    if k < 0:
        return 0
    if min(n, k * size(n)) <= (MAX_BITS // 100 if _hasty.get() else MAX_BITS // 10):
        return math.comb(n, k)
    return divide(factorial(n), factorial(k) * factorial(n - k))


def exact(value: Any) -> Number:
    """An int, Fraction, fmpq or real sympy expression as a number to compute with."""
    if type(value) in (int, fmpq, Real):
        return value
    if not is_sympy(value) or value.is_Rational:
        p, q = int(value.numerator), int(value.denominator)
        return p if q == 1 else fmpq(p, q)
    name = type(value).__name__
    if value.free_symbols:
        return Real("symbolic", source=value)
    if name not in _FROM_SYMPY:
        raise Undecided(f"cannot evaluate {value} with certainty")
    return _FROM_SYMPY[name](*map(exact, value.args))


_FROM_SYMPY: dict[str, Callable[..., Number]] = {
    "Add": lambda *terms: total(terms),
    "Mul": lambda *factors: product(factors),
    "Max": lambda *items: reduce(maximum, items),
    "Min": lambda *items: reduce(minimum, items),
    "Pi": lambda: PI,
    "Exp1": lambda: exp(1),
    "tanh": lambda x: 1 - divide(2, exp(2 * x) + 1),
    "tan": lambda x: divide(sin(x), cos(x)),
    **{"Pow": power, "Abs": absolute, "ceiling": ceil},
    **{function.__name__: function for function in (exp, log, sin, cos, erf, floor, factorial)},
}


def _fold(x: Number, leaf: Callable[[Number], Any], join: Callable[[Real, list[Any]], Any]) -> Any:
    if type(x) is not Real:
        return leaf(x)
    done: dict[Real, Any] = {}
    for part in _parts(x, lambda _: True):
        done[part] = join(part, [done[a] if type(a) is Real else leaf(a) for a in part.args])
    return done[x]


def to_sympy(x: Number) -> Any:
    import sympy

    def join(part: Real, args: list[Any]) -> Any:
        if part.op in ("pow", "factorial") and all(arg.is_number for arg in args):
            digits = abs(ball(part.args[-1])) * max(1, size(part.args[0]))
            if digits > MAX_BITS:
                raise LimitError(f"a number has more than {MAX_BITS:,} bits")
        match part.op:
            case "symbolic":
                return part.source
            case "pi":
                return sympy.pi
            case "div":
                return args[0] / args[1]
            case "floor" | "max":  # sympy would settle constants by floating point
                function = sympy.floor if part.op == "floor" else sympy.Max
                return function(*args, evaluate=not all(arg.is_number for arg in args))
        return getattr(sympy, part.op.title() if part.op in _ARITHMETIC else part.op)(*args)

    return _fold(x, as_sympy, join)


_ARITHMETIC = ("add", "mul", "pow")


def as_term(x: Number) -> Term:
    def join(part: Real, args: list[Term]) -> Term:
        if part.op in ("symbolic", "erf", "factorial"):
            raise Undecided("this number cannot be written as a plain formula")
        if part.op == "pow" and args[1] is number(fmpq(1, 2)):
            return node("sqrt", args[0])
        return make(part.op, args)

    return _fold(x, number, join)  # type: ignore[no-any-return]
