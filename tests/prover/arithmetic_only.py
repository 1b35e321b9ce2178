"""Prove a claim with `refute` alone, so that its tests do not depend on the surrounding search."""

from exactnet.kernel.normal import conjuncts, negation, normal
from exactnet.kernel.rules import assume, propagate
from exactnet.kernel.terms import FALSE, apply, called, transform
from exactnet.language import parse_claim, prelude
from exactnet.prover.nonlinear import refute


def unfolded(term):
    def change(part, _):
        constant = called(part)
        if part.op == "app" and constant is not None and constant.body is not None:
            return unfolded(normal(apply(constant.body, *part.args[1:])))
        return None

    return normal(transform(term, change))


def literals(formula):
    return [propagate(part, [assume(formula)]) for part in conjuncts(formula)]


def refutations(claim, given, effort):
    """For each part of the claim, the refutation of its negation, or None."""
    parsed = parse_claim(claim, given, prelude())
    facts = [fact for hypothesis in parsed.hypotheses for fact in literals(unfolded(hypothesis))]
    parts = conjuncts(unfolded(parsed.conclusion))
    return [refute(facts, literals(negation(part)), effort) for part in parts]


def proves(claim, given="", effort=2):
    found = refutations(claim, given, effort)
    return all(theorem is not None and theorem.conclusion is FALSE for theorem in found)
