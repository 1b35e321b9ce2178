"""The sign of a constant, by rational bounds on its parts, which Coq checks by computing."""

from itertools import count
from math import factorial

from flint import arb, ctx, fmpq

from ...kernel.terms import Term, node, number
from ...prover.encoding import bottom_up
from .document import Document
from .syntax import Code, call

MAX_BITS = 512
MAX_EXPONENTIAL = 1_000  # the largest argument of exp
MAX_ANGLE = 100

Bounds = tuple[fmpq, fmpq]

_COMPUTED = "ltac:(vm_cast_no_check (eq_refl true))"  # no check until the kernel's own


def positivity(document: Document, term: Term) -> Code | None:
    """A proof that a constant in normal form is positive, if bounds within the limits show it."""
    bits = 8
    while bits <= MAX_BITS:
        with ctx.workprec(4 * bits + 64):
            bounds = _all_bounds(term, bits)
        if bounds is not None and bounds[term][0] > 0:
            return _proof(document, term, bounds, bits)
        bits += bits // 2
    return None


def _parts(term: Term) -> tuple[Term, ...]:
    if term.op == "pow":
        return node("exp", node("mul", term.args[1], node("log", term.args[0]))), term.args[0]
    if term.op == "sin":
        turn = node("mul", number(fmpq(-1, 2)), node("pi"))
        return (node("cos", node("add", term.args[0], turn)),)
    if len(term.args) > 2:
        return node(term.op, *term.args[:-1]), term.args[-1]
    return term.args


def _all_bounds(root: Term, bits: int) -> dict[Term, Bounds] | None:
    bounds: dict[Term, Bounds] = {}
    for term in bottom_up(root, _parts, bounds):
        found = _bounds(term, [bounds[part] for part in _parts(term)], bits)
        if found is None:
            return None
        bounds[term] = found
    return bounds


def _bounds(term: Term, parts: list[Bounds], bits: int) -> Bounds | None:
    match term.op, parts:
        case "num", []:
            return term.value, term.value
        case (("pow" | "sin"), [result, *_]):
            return result
        case "pi", []:
            values = [arb.pi()]
        case "cos", [(lo, hi)] if abs(lo) <= MAX_ANGLE:
            values = [arb(lo).cos() + lo - hi, arb(lo).cos() + hi - lo]
        case "add", [left, right]:
            values = [arb(left[0] + right[0]), arb(left[1] + right[1])]
        case "mul", [left, right]:
            values = [arb(x * y) for x in left for y in right]
        case "inv", [(lo, hi)] if lo * hi > 0:
            values = [arb(1 / lo), arb(1 / hi)]
        case "sqrt" | "log", [(lo, hi)] if lo > 0:
            values = [getattr(arb(x), term.op)() for x in (lo, hi)]
        case "exp", [(lo, hi)] if max(-lo, hi) <= MAX_EXPONENTIAL:
            values = [arb(lo).exp(), arb(hi).exp()]
        case _:
            return None
    ends = [_rational(value) for value in values]
    floor = fmpq(term.op in ("log", "cos"))  # their errors are absolute
    return _beyond(min(ends), floor, bits, -1), _beyond(max(ends), floor, bits, 1)


def _rational(value: arb) -> fmpq:
    mantissa, exponent = value.mid().man_exp()
    return mantissa * fmpq(2) ** int(exponent)


def _beyond(value: fmpq, floor: fmpq, bits: int, direction: int) -> fmpq:
    """A short number a little to one side of the value, which leaves Coq room for its own error."""
    size = max(abs(value), floor)
    unit = fmpq(2) ** (size.p.bit_length() - size.q.bit_length() - bits)
    return ((value / unit).floor() + 2 * direction) * unit


def _proof(document: Document, root: Term, bounds: dict[Term, Bounds], bits: int) -> Code:
    proofs: dict[Term, Code] = {}
    for term, ends in bounds.items():
        lo, hi = [f"({x.p} # {x.q})%Q" for x in ends]
        args: list[object] = [proofs[part] for part in _parts(term)]
        if term.op in ("exp", "log", "cos", "pi"):
            argument = bounds[term.args[0]] if term.op in ("exp", "cos") else ends
            args.append(f"{_length(term.op, int(max(map(abs, argument)).ceil()), bits)}%nat")
        if term.op == "num":
            proof = call(
                "within_ratio" if term.value.q > 1 else "within_whole", f"({term.value.p})"
            )
            proof = call(proof, term.value.q) if term.value.q > 1 else proof
        else:
            rest = {"sin": [], "pow": [_COMPUTED]}.get(term.op, [lo, hi, _COMPUTED])
            proof = call(f"within_{term.op}", *args, *rest)
        fact = f": within {document.show(term)} {lo} {hi} := {proof.text}"
        proofs[term] = document.once("bounds", fact)
    return call("within_positive", proofs[root], _COMPUTED)


def _length(op: str, reach: int, bits: int) -> int:
    """How many halvings, or pairs of terms, make Coq's error small enough."""
    if op == "cos":
        return next(n for n in count(1) if reach ** (4 * n) << (bits + 2) < factorial(4 * n))
    return bits // 6 + 1 if op == "pi" else bits + 6 + 2 * reach.bit_length()
