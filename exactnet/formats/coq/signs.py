"""The `contradict` step: terms of known signs, one of them positive, add up to 0."""

from collections.abc import Mapping, Sequence
from functools import reduce
from math import lcm
from typing import NamedTuple

from flint import fmpq

from ...kernel.arithmetic import Relation, Summand, comparison
from ...kernel.normal import normal
from ...kernel.polynomials import Polynomial, combination, polynomial, product, spell
from ...kernel.rules import Theorem
from ...kernel.sorts import INT
from ...kernel.terms import Term
from .document import Schema
from .equations import Normalizer
from .syntax import Code, call


class Sign(NamedTuple):
    """A proof of 0 <= p, 0 < p or p = 0."""

    proof: Code
    relation: Relation

    def weak(self) -> Code:
        lemma = {">": "Rlt_le _ _", "==": "zero_nonnegative"}.get(self.relation)
        return self.proof if lemma is None else call(lemma, self.proof)


def contradiction(
    schema: Schema,
    normalizer: Normalizer,
    proofs: Mapping[Theorem, Code],
    summands: Sequence[Summand],
    shifts: Sequence[Theorem],
) -> Code:
    signs = {x: _sign(schema, normalizer, x, proof) for x, proof in proofs.items()}
    multipliers = [polynomial(normal(multiplier)) for multiplier, _ in summands]
    total = combination(
        (1, product([multiplier, *[_read(x)[0] for x in factors]]))
        for multiplier, (_, factors) in zip(multipliers, summands, strict=True)
    )
    bounds = {max(_read(x)[0], key=len)[0]: x for x in shifts}
    shifted = {atom: _shifted(atom, bound) for atom, bound in bounds.items()}
    total = combination((c, product([shifted[x] for x in m])) for m, c in total.items())
    # Coq's tactics do not reduce fractions
    scale = lcm(*[int(c.q) for p in (total, *multipliers) for c in p.values()])
    terms = [
        _product(schema, spell(combination([(scale, multiplier)])), [signs[x] for x in factors])
        for multiplier, (_, factors) in zip(multipliers, summands, strict=True)
    ]
    rest = combination([(-scale, total)])
    if () in rest:
        terms.append(Sign(_positive(rest.pop(())), ">"))
    if rest:
        known = [signs[bound].weak() for bound in bounds.values()]
        listed = reduce(lambda x, y: call("and_nonnegative", y, x), known[::-1], Code("no_values"))
        terms.append(Sign(call("horner_nonnegative", _horner(rest, list(bounds)), listed), ">="))
    first, *others = sorted(terms, key=lambda term: term.relation != ">")
    proof = call("add_positive", first.proof, _sum(others)) if others else first.proof
    return schema.conclude("False", f"refine (not_zero {proof} _); {'expand; ' * bool(rest)}lra")


def _read(theorem: Theorem) -> tuple[Polynomial, Relation]:
    found = comparison(theorem.conclusion)
    assert found is not None
    return found


def _sign(schema: Schema, normalizer: Normalizer, theorem: Theorem, proof: Code) -> Sign:
    formula = theorem.conclusion
    if formula.op == "eq":
        statement = f"{schema.show(formula.args[0])} = 0"
    elif formula.op == "le":
        statement = f"0 <= {schema.show(formula.args[1])}"
    elif (negative := formula.args[0].args[1]).sort == INT:
        statement = f"0 <= -1 - {schema.show(negative)}"
        proof = call("whole_below", normalizer.whole(negative), proof)
    else:
        statement, proof = f"0 < 0 - {schema.show(negative)}", call("below", proof)
    return Sign(Code(schema.premise(statement, proof)), _read(theorem)[1])


def _shifted(atom: Term, bound: Theorem) -> Polynomial:
    """For a bound u = a*x + b, the atom x as (u - b)/a, where u reuses x's name."""
    p = _read(bound)[0]
    return combination([(1 / p[atom,], {(atom,): fmpq(1), (): -p.get((), fmpq(0))})])


def _positive(integer: fmpq) -> Code:
    return call("IZR_lt 0", f"({integer})", "eq_refl")


def _product(schema: Schema, multiplier: Term, factors: list[Sign]) -> Sign:
    relations = [factor.relation for factor in factors]
    if "==" in relations:
        proof = call(
            "zero_times", schema.show(multiplier), factors.pop(relations.index("==")).proof
        )
        return Sign(reduce(lambda x, y: call("signed_zero", y.weak(), x), factors, proof), "==")
    if multiplier.value != 1 or not factors:
        factors = [Sign(_positive(multiplier.value), ">"), *factors]
    if ">=" in relations:
        proofs = [factor.weak() for factor in factors]
        return Sign(reduce(lambda x, y: call("Rmult_le_pos _ _", x, y), proofs), ">=")
    proofs = [factor.proof for factor in factors]
    return Sign(reduce(lambda x, y: call("Rmult_lt_0_compat _ _", x, y), proofs), ">")


def _sum(terms: Sequence[Sign]) -> Code:
    """By halves, since Coq keeps each partial sum."""
    half = len(terms) // 2
    if half == 0:
        return terms[0].weak()
    return call("Rplus_le_le_0_compat _ _", _sum(terms[:half]), _sum(terms[half:]))


def _horner(p: Polynomial, atoms: Sequence[Term]) -> Code:
    if not any(p):
        return call("Constant", p.get((), 0))
    x = atoms[0]
    without = {m: c for m, c in p.items() if x not in m}
    over = {m[: m.index(x)] + m[m.index(x) + 1 :]: c for m, c in p.items() if x in m}
    return call("Step", _horner(without, atoms[1:]), _horner(over, atoms))
