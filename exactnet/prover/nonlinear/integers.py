"""Linear reasoning that knows about integers: Fourier-Motzkin elimination, rounding as it goes."""

from typing import Any

from flint import fmpq

from ...kernel.polynomials import Monomial, degree
from ...kernel.sorts import INT
from ...kernel.terms import Term
from ..clock import tick
from .algebra import (
    arguments,
    atoms,
    call,
    divide,
    is_integral,
    is_number,
    offset,
    single,
)
from .context import Context, Refuted
from .facts import Fact, negated, restated, total
from .keys import key_of, rounded, strength
from .powers import whole_power
from .views import without_denominators

MAX_ROWS, MAX_GAINED = 150, 8


def _whole_powers(context: Context) -> list[tuple[Term, Fact]]:
    """For each live b^k with integers b and k: the atom, and its equation with an integer."""
    found = []
    for atom in atoms(*[fact.p for fact, _ in context.entries.values()]):
        power = atom
        if atom.op == "exp" and len(t := arguments(atom)[0]) == 1:
            [(monomial, c)] = t.items()
            logs = [x for x in monomial if x.op == "log"]
            e = {tuple([x for x in monomial if x not in logs]): c}
            edge = context.least(e)
            if len(logs) != 1 or edge is None or not is_integral(e) or is_number(e):
                continue
            base = arguments(logs[0])[0]
            start = fmpq(max(min(edge.value.ceil(), 64 if is_number(base) else 0), -64))
            [power] = atoms(call("pow", base, offset(e, -start)))
        whole = whole_power(context, power)
        if whole is not None:
            p, equations = context.reduce(single(power))
            fact = total((1, [whole]), *negated(equations))
            if (atom,) in p:
                found.append((atom, fact))
    return found


def round_integers(context: Context) -> None:
    """Monomials are the unknowns. Raises Refuted, or adds nonlinear facts that rounding gave."""
    facts = [fact for fact, _ in context.entries.values() if fact.relation != "!="]
    powers = _whole_powers(context)
    if not powers and not any(atom.sort == INT for fact in facts for atom in atoms(fact.p)):
        return
    facts += [
        edge.fact
        for m in dict.fromkeys(m for f in facts for m in f.p if m)
        for side in (1, -1)
        if (edge := context.edge(m, side))
    ]
    for atom, equation in powers:
        facts = [_substituted(without_denominators(context, f), atom, equation) for f in facts]
    rows: dict[Any, Fact] = {}
    for fact in facts:
        _keep(rows, fact)
    gained = None
    while rows and len(rows) <= MAX_ROWS:
        tick()
        facts = list(rows.values())
        context.meter.work += len(facts) // 4
        if gained is None and all(atom.sort == INT for atom in atoms(*[f.p for f in facts])):
            gained = [] if powers else [f for f in facts if degree(f.p) > 1 and f.relation != "=="]
        rows = _eliminated(facts)
    if any(x.op in ("floor", "ceil") and x.args[0].sort != INT for x in context.live_atoms()):
        for fact in sorted(gained or [], key=lambda fact: len(fact.p))[:MAX_GAINED]:
            context.add(fact)


def _substituted(fact: Fact, atom: Term, equation: Fact) -> Fact:
    whole, p = divide(fact.p, equation.p, (atom,))
    return restated(fact, p, [(whole, [equation])] if whole else [])


def _keep(rows: dict[Any, Fact], fact: Fact) -> None:
    fact = rounded(fact)
    if fact.is_false:
        raise Refuted(fact.theorem)
    if not is_number(fact.p):
        key = key_of(fact.p, fact.relation)
        if key not in rows or strength(fact) > strength(rows[key]):
            rows[key] = fact


def _eliminated(facts: list[Fact]) -> dict[Any, Fact]:
    """Real unknowns go first, and then the integers whose elimination loses least."""
    uses: dict[Monomial, list[Fact]] = {}
    for fact in facts:
        for monomial in fact.p:
            if monomial:
                uses.setdefault(monomial, []).append(fact)

    def cost(monomial: Monomial) -> tuple[bool, bool, bool, int]:
        some = uses[monomial]
        ups = [f for f in some if f.p[monomial] > 0]
        downs = [f for f in some if f.p[monomial] < 0]
        equations = [f for f in some if f.relation == "=="]
        whole = all(atom.sort == INT for atom in monomial)
        units = [all(abs(f.p[monomial]) == 1 for f in group) for group in (ups, downs)]
        exact = any(abs(f.p[monomial]) == 1 for f in equations) if equations else any(units)
        count = 0 if equations else len(ups) * len(downs) - len(some)
        return whole, whole and not exact, not equations, count

    pivot = min(uses, key=cost)
    rows: dict[Any, Fact] = {}
    for fact in facts:
        if pivot not in fact.p:
            rows[key_of(fact.p, fact.relation)] = fact
    equations = [fact for fact in uses[pivot] if fact.relation == "=="]
    if equations:
        solved = min(equations, key=lambda fact: abs(fact.p[pivot]))
        pairs = [(fact, solved) for fact in uses[pivot] if fact is not solved]
    else:
        pairs = [(a, b) for a in uses[pivot] for b in uses[pivot] if a.p[pivot] > 0 > b.p[pivot]]
    for one, other in pairs[: 4 * MAX_ROWS]:
        _keep(rows, total((1, [one]), (-one.p[pivot] / other.p[pivot], [other])))
    return rows
