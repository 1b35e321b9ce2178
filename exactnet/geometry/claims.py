"""Claims about the realizations of concrete networks, decided by computation."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from flint import fmpq

from ..evaluation import reals
from ..evaluation.interpreter import culprit, evaluate
from ..evaluation.values import Vec
from ..kernel.errors import Error
from ..kernel.normal import normal
from ..kernel.sorts import INT, REAL, VEC
from ..kernel.terms import ZERO, Term, make, node, number
from ..kernel.theory import Assumption
from ..language import Claim, show, show_given
from ..networks.values import exact
from ..prover.counterexamples import witness
from ..prover.verdict import Verdict, written
from .cells import cells
from .domains import Domain
from .equivalence import BY_REGIONS, BY_STRUCTURE, probes
from .forms import Form, Forms, combination, has_form, plain
from .formulas import operation
from .numbers import compare, sign
from .ranges import steepest
from .scalars import Realization, Scalars, Unsupported
from .suprema import supremum
from .targets import conjuncts, excesses

WIDTH = fmpq(1, 10**15)

Points = Iterator[list[Any]]


def decide_geometric(claim: Claim) -> Verdict | None:
    """None if the claim is of another kind or stays open. The caller checks that it is defined."""
    with suppress(Error):
        scalars = Scalars(claim)
        if not scalars.used_in(scalars.conclusion):
            return None
        assumptions = set()
        for comparison in conjuncts(scalars.conclusion):
            outcome = _decide(scalars, comparison)
            if not isinstance(outcome, Assumption):
                return _first_refutation(claim, scalars, outcome)
            assumptions.add(outcome)
        if claim.hypotheses and not _has_instance(claim, scalars):
            return None
        return _verdict(claim, "proved", assumptions=tuple(sorted(assumptions)))
    return None


def _verdict(claim: Claim, status: Any, **details: Any) -> Verdict:
    return Verdict(status, show(claim.conclusion), show_given(claim), **details)


def _decide(scalars: Scalars, comparison: Term) -> Assumption | Points:
    """What the comparison rests on if it holds throughout the domain; else where it may fail."""
    terms, strict = excesses(comparison), comparison.op in ("lt", "gt")
    if terms is None:
        raise Unsupported
    used = scalars.used_in(comparison)
    if not strict and _vanishes(scalars, used, terms[0]):
        return BY_STRUCTURE
    if comparison.op in ("le", "ge") and (found := _lipschitz(scalars, used, terms[0])) is not None:
        return found
    variables = scalars.inputs + [y for each in used for y in each.outputs]
    networks = [each.of_inputs for each in used]

    def largest(domain: Domain) -> Any:
        return supremum(terms, variables, networks, domain, WIDTH, threshold=fmpq(0))

    def suspects() -> Points:
        if worst.point is not None:
            yield from _approaching(list(worst.point), scalars.domain)
        for k in range(9) if worst.point is None else ():
            with suppress(Error):
                clipped = _clipped(scalars.domain, fmpq(2) ** 2**k)
                yield from _approaching(list(largest(clipped).point), clipped)

    worst = largest(scalars.domain)
    margin = sign(worst.upper)
    return BY_REGIONS if margin < 0 or (margin == 0 and not strict) else suspects()


def _vanishes(scalars: Scalars, used: list[Realization], term: Term) -> bool:
    """Whether the term is 0 by structure alone."""
    if not all(has_form(each.of_inputs) for each in used):
        return False
    forms = Forms(len(scalars.inputs))
    known = dict(zip(scalars.inputs, forms.inputs, strict=True))

    def form(part: Term) -> Form:
        if part not in known:
            for each in used:
                if part in each.outputs:
                    realized = forms.realize(each.of_inputs, forms.inputs)
                    known.update(zip(each.outputs, realized, strict=True))
                    return known[part]
            op, args = operation(part)
            known[part] = _operate(forms, op, part.value, [form(arg) for arg in args])
        return known[part]

    with suppress(Unsupported):
        return not form(term)
    return False


def _operate(forms: Forms, op: str, value: Any, args: list[Form]) -> Form:
    def negative(u: Form) -> Form:
        return combination([(-1, u)])

    match op, args:
        case "num", _:
            return combination([(plain(value), {0: 1})])
        case "add", _:
            return combination((1, u) for u in args)
        case "sub", (u, v):
            return combination([(1, u), (-1, v)])
        case "neg", (u,):
            return negative(u)
        case "mul", (u, v) if set(u) <= {0} or set(v) <= {0}:
            return combination([(u.get(0, 0), v) if set(u) <= {0} else (v.get(0, 0), u)])
        case "div", (u, v) if set(v) == {0}:
            return combination([(plain(1, v[0]), u)])
        case "max", (u, v):
            return forms.maximum(u, v)
        case "min", (u, v):
            return negative(forms.maximum(negative(u), negative(v)))
        case "abs", (u,):
            return forms.maximum(u, negative(u))
    raise Unsupported


def _lipschitz(
    scalars: Scalars, used: list[Realization], excess: Term
) -> Assumption | Points | None:
    """For |f(u) - f(v)| <= L |u - v| in the Euclidean norm; None for any other claim."""
    if len(used) != 2 or used[0].network != used[1].network:
        return None
    (f, u, fu, _), (_, v, fv, _) = used
    if len({*u, *v} & set(scalars.inputs)) != 2 * f.inputs:
        return None
    rise, run = map(_squared, excess.args)
    if rise is None or run is None or rise[0] == 0:
        return None
    if rise[1] is not _squared_distance(fu, fv) or run[1] is not _squared_distance(u, v):
        return None
    places = [[scalars.inputs.index(x) for x in point] for point in (u, v)]
    box = scalars.domain.box
    if any(box[i] != box[j] for i, j in zip(*places, strict=True)):
        return None
    domain = Domain([box[i] for i in places[0]])
    constant = steepest(cells([f], domain), True, WIDTH)
    if compare(exact(constant.upper**2), run[0] / rise[0]) <= 0:
        return BY_REGIONS

    def suspects() -> Points:
        import numpy as np

        cell = next(cell for cell in cells([f], domain) if cell.point == constant.point)
        heading = np.linalg.svd(np.array(cell.matrix, float))[2][0]
        step = [exact(x / max(abs(heading))) for x in heading]
        point = next(probes(scalars.domain), [fmpq(0)] * len(box))
        for k in range(64):
            for i, j, x, dx in zip(*places, cell.point, step, strict=True):
                point[i], point[j] = exact(x), exact(x) + dx / 2**k
            yield list(point)

    return suspects() if not scalars.domain.walls else None


def _squared(term: Term) -> tuple[Any, Term] | None:
    """(c, s) such that the term is sqrt(c s), where s is a normal form."""
    if term.op in ("abs", "sqrt"):
        inner = term.args[0]
        return fmpq(1), normal(inner if term.op == "sqrt" else node("mul", inner, inner))
    varying = [arg for arg in term.args if arg.free]
    if term.op not in ("mul", "div") or len(varying) != 1 or (rest := _squared(varying[0])) is None:
        return None
    if term.op == "div" and term.args[1].free:
        return None
    factor = make(term.op, [number(1) if arg.free else arg for arg in term.args])
    value = evaluate(factor)
    square = exact(reals.to_sympy(value) ** 2)
    return (rest[0] * square, rest[1]) if reals.sign(value) >= 0 and type(square) is fmpq else None


def _squared_distance(a: Any, b: Any) -> Term:
    gaps = [node("sub", x, y) for x, y in zip(a, b, strict=True)]
    return normal(make("add", [ZERO, *[node("mul", gap, gap) for gap in gaps]]))


def _clipped(domain: Domain, radius: fmpq) -> Domain:
    box = []
    for lo, hi in domain.box:
        lo = (-radius if isinstance(hi, float) else hi - radius) if isinstance(lo, float) else lo
        box.append((lo, lo + 2 * radius if isinstance(hi, float) else hi))
    return Domain(box, domain.constraints)


def _approaching(point: list[Any], domain: Domain) -> Points:
    """The point, then rational ones that near it from inside, in case a hypothesis is strict."""
    yield point
    near = [exact(x.n(40) if hasattr(x, "n") else x) for x in point]
    centre = domain.lift(domain.centre)
    for k in (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64):
        yield [x + (c - x) / 2**k for x, c in zip(near, centre, strict=True)]


def _assignments(claim: Claim, scalars: Scalars, points: Points) -> Iterator[dict[Term, Any]]:
    """Those of the points that meet the hypotheses as written."""
    for point in points:
        with suppress(Error):
            numbers = dict(zip(scalars.inputs, map(reals.exact, point), strict=True))
            values = {
                var: Vec(numbers[x] for x in parts) if var.sort == VEC else numbers[var]
                for var, parts in scalars.coordinates.items()
            }
            values |= {var: reals.floor(values[var]) for var in values if var.sort == INT}
            if all(evaluate(given, values) for given in claim.hypotheses):
                yield values


def _has_instance(claim: Claim, scalars: Scalars) -> bool:
    def points() -> Points:
        yield from probes(scalars.domain)
        yield scalars.domain.lift(scalars.domain.centre)

    return any(True for _ in _assignments(claim, scalars, points()))


def _first_refutation(claim: Claim, scalars: Scalars, points: Points) -> Verdict | None:
    """A witness counts only if the interpreter finds the claim, as written, false there."""
    for values in _assignments(claim, scalars, points):
        with suppress(Error):
            if not evaluate(claim.conclusion, values):
                failed, known = culprit(claim.conclusion, values)
                parts = [side for side in failed.args if side.sort in (INT, REAL, VEC)]
                sides = [(show(side), _text(evaluate(side, known))) for side in parts]
                named = {var.value[0]: _public(value) for var, value in values.items()}
                shown = tuple(side for side in sides if side[0] != side[1])
                return _verdict(claim, "refuted", witness=named, sides=shown)
    return None


def _public(value: Any) -> Any:
    return tuple(map(witness.public, value)) if type(value) is Vec else witness.public(value)


def _text(value: Any) -> str:
    return written(_public(value)) if type(value) is Vec else witness.number_text(value, 17)
