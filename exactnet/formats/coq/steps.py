"""The kernel's steps as Coq proofs. Each is a function of its variables and hypotheses."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import Any

from ...kernel import rules
from ...kernel.arithmetic import Summand
from ...kernel.normal import conjuncts, negation, normal
from ...kernel.rules import Equation, Theorem
from ...kernel.terms import FALSE, TRUE, ZERO, Term, apply, bind, instantiate, make, node, replace
from ...language import show as written
from ...prover.encoding import bottom_up, premises
from .document import Document, Named, Schema
from .enclosures import positivity
from .equations import Normalizer, chain, congruent, is_ring_operation, retraction
from .signs import contradiction
from .syntax import BINDER, Code, call, inhabitant, is_integral, stored, stored_type

Shown = tuple[Term, Code]  # a formula, not yet in normal form, and its proof


class Replay:
    def __init__(self, document: Document) -> None:
        self._document, self._show = document, document.show
        self.normalizer = Normalizer(document)
        self._steps: dict[Theorem, Named] = {}
        self._hypotheses: dict[Term, int] = {}
        self._facts: dict[Term, Code] = {}

    def closed(self, statement: Term, theorem: Theorem, accepted: Mapping[Term, Code]) -> Code:
        """A proof of the statement, given proofs of the normal forms that the theorem assumes."""
        last = rules.propagate(statement, [theorem])
        for step in bottom_up(last, premises, self._steps):
            self._steps[step] = self._define(step)
        named = self._steps[last]
        values = [inhabitant(sort) for _, sort in named.variables]
        proof = call(named.name, *values, *[accepted[x] for x in self._ordered(last)])
        return self.normalizer.backward(statement, proof)

    def _hypothesis(self, formula: Term) -> str:
        return f"h{self._hypotheses.setdefault(formula, len(self._hypotheses))}"

    def _ordered(self, theorem: Theorem) -> list[Term]:
        return sorted(theorem.hypotheses, key=self._hypotheses.__getitem__)

    def _cite(self, theorem: Theorem) -> Code:
        if theorem.step[0] == "assume":
            return Code(self._hypothesis(theorem.conclusion))
        step = self._document.cite(self._steps[theorem])
        return call(step, *map(self._hypothesis, self._ordered(theorem)))

    def _define(self, theorem: Theorem) -> Named:
        rule, *arguments = theorem.step
        variables = {x for term in _terms(arguments) for x in term.free}
        variables |= {x for premise in premises(theorem) for x in self._steps[premise].variables}
        if rule == "assume":
            self._hypothesis(theorem.conclusion)
            return Named("", tuple(theorem.conclusion.free))
        if rule == "generalize":
            variables.discard(arguments[0].value)
        proof = self.normalizer.forward(*getattr(self, f"_{rule}")(*arguments))
        binders = [
            f"({self._hypothesis(x)} : {self._show(x).text}) " for x in self._ordered(theorem)
        ]
        rest = f"{''.join(binders)}: {self._show(theorem.conclusion).text} :=\n  {proof.text}"
        return self._document.define(rule, variables, rest)

    def _discharge(self, formula: Term, theorem: Theorem) -> Shown:
        known = self.normalizer.forward(formula, Code("h"))
        body = f"let {self._hypothesis(normal(formula))} := {known.text} in {self._cite(theorem)}"
        proof = Code(f"fun h : {self._show(formula)} => {body}", BINDER)
        return node("implies", formula, theorem.conclusion), proof

    def _propagate(self, goal: Term, premises: Sequence[Theorem]) -> Shown:
        goal = normal(goal)
        facts = [(x.conclusion, self._cite(x)) for x in premises]
        denial = node("not", goal), Code("denial")
        shown = self._show(goal)
        return goal, call("NNPP", shown, f"(fun denial => {self._refute([denial, *facts])})")

    def _refute(self, new: list[Shown]) -> str:
        """Unit propagation, as nested `let`s that end in a proof of False."""
        known: dict[Term, str] = {}
        clauses: list[Term] = []
        lines: list[str] = []
        while new:
            while new:
                fact, proof = new.pop()
                if fact is FALSE or fact is node("not", TRUE):
                    return " ".join([*lines, proof.text if fact is FALSE else f"{proof} I"])
                if fact.op == "not" and fact.args[0].op == "not":
                    fact = fact.args[0].args[0]
                    proof = call("NNPP", self._show(fact), proof)
                if fact in known:
                    continue
                known[fact] = name = f"k{len(known)}"
                lines.append(f"let {name} : {self._show(fact)} := {proof.text} in")
                if negation(fact) in known and fact is not TRUE:
                    pair = [name, known[negation(fact)]]
                    return " ".join([*lines, *(pair if fact.op == "not" else pair[::-1])])
                rest = Code(name)
                for at, part in enumerate(fact.args if fact.op == "and" else (), 1):
                    new.append((part, rest if at == len(fact.args) else call("proj1", rest)))
                    rest = call("proj2", rest)
                if fact.op == "not" and fact.args[0].op == "and":
                    clauses.append(fact)
            pending, clauses = clauses, []
            for clause in pending:
                parts = conjuncts(clause.args[0])
                unknown = [part for part in parts if part not in known]
                if len(unknown) > 1:
                    clauses.append(clause)
                    continue
                proofs = [Code(known.get(part, "k")) for part in reversed(parts)]
                clash = call(known[clause], reduce(lambda x, y: call("conj", y, x), proofs))
                denial = Code(f"fun k => {clash.text}", BINDER)
                new.append((node("not", unknown[0]), denial) if unknown else (FALSE, clash))
        return "I"  # the step does not follow, and Coq will say so

    def _rewritten(self, term: Term, rounds: Sequence[Sequence[Equation]]) -> Shown:
        proofs = [call("eq_refl", self._show(term))] if not rounds else []
        for equations in rounds:
            used = {old: (new, theorem) for old, new, theorem in equations}
            equal = [
                self.normalizer.backward(node("eq", old, new), self._cite(theorem))
                for old, (new, theorem) in used.items()
            ]
            proofs += [congruent(self._document.context(term, used), equal)] if used else []
            term = replace(term, {old: new for old, (new, _) in used.items()})
            proofs.append(self.normalizer.proof(term))
            term = normal(term)
        return term, chain(*proofs)

    def _congruence(self, term: Term, rounds: Sequence[Sequence[Equation]]) -> Shown:
        result, proof = self._rewritten(term, rounds)
        return node("eq", term, result), proof

    def _rewrite(self, theorem: Theorem, rounds: Sequence[Sequence[Equation]]) -> Shown:
        result, proof = self._rewritten(theorem.conclusion, rounds)
        return result, call("cast", proof, self._cite(theorem))

    def _function(self, var: Term, body: Code) -> Code:
        head = f"{self._document.variable(var.value)} : {stored_type(var.sort)}"
        return Code(f"fun {head} => {body.text}", BINDER)

    def _generalize(self, var: Term, theorem: Theorem) -> Shown:
        nameless = bind("forall", [var], theorem.conclusion)
        return nameless, self._function(var, self._cite(theorem))

    def _specialize(self, theorem: Theorem, values: Sequence[Term]) -> Shown:
        formula, proof = theorem.conclusion, self._cite(theorem)
        for value in values:
            body, sort = formula.args[0], formula.value[1]
            formula, proof = (
                instantiate(body, [value]),
                call(proof, stored(sort, self._show(value))),
            )
            if is_integral(sort):
                place = self.normalizer.hole(sort)
                use = self._document.context(instantiate(body, [place]), [place])
                proof = call("cast", congruent(use, [self.normalizer.round_trip(value)]), proof)
        return formula, proof

    def _extensionality(self, left: Term, right: Term, var: Term, theorem: Theorem) -> Shown:
        values = node("eq", apply(left, var), apply(right, var))
        same = retraction(var.sort, Code(self._document.variable(var.value)))
        sides = self._show(left), self._show(right)
        equal = self.normalizer.backward(values, self._cite(theorem))
        proof = self._function(var, call("equal_at", *sides, same, equal))
        return node("eq", left, right), call("lambda_equal", *sides, proof)

    def _choice(self, chosen: Term) -> Shown:
        some, predicate = [make(op, chosen.args, chosen.value) for op in ("exists", "lambda")]
        witness = call("inhabits", inhabitant(chosen.sort))
        proof = call("epsilon_spec", witness, self._show(predicate))
        return node("implies", some, instantiate(chosen.args[0], [chosen])), proof

    def _unfold(self, constant: Term, args: Sequence[Term]) -> Shown:
        definition, meaning = constant.value, rules.meaning(constant)
        if definition.measure is not None:
            label = f"the recursive definition of {definition.name}"
            equal = self._assumed(label, node("eq", constant, meaning))
        elif is_integral(constant.sort):
            body = definition.body
            equal = chain(self.normalizer.round_trip(body), self.normalizer.proof(body))
        else:
            equal = self.normalizer.proof(definition.body)
        head = self.normalizer.hole(constant.sort)
        proof = congruent(self._document.context(apply(head, *args), [head]), [equal])
        return node("eq", apply(constant, *args), apply(meaning, *args)), proof

    def _assumed(self, label: str, statement: Term) -> Code:
        if statement not in self._facts:
            self._facts[statement] = Code(self._document.assume(label, statement))
        return self._facts[statement]

    def _square(self, term: Term) -> Shown:
        return node("le", ZERO, node("mul", term, term)), call("Rle_0_sqr", self._show(term))

    def _trichotomy(self, term: Term) -> Shown:
        cases = [node(relation, term, ZERO) for relation in ("lt", "eq", "gt")]
        return node("or", *cases), call("Rtotal_order", self._show(term), "0")

    def _enclose(self, term: Term, precision: int) -> Shown:
        formula = node("gt", normal(term), ZERO)
        if formula not in self._facts and (proof := positivity(self._document, normal(term))):
            self._facts[formula] = proof
        return formula, self._assumed(f"the sign of the constant {written(term)}", formula)

    def _contradict(self, summands: Sequence[Summand], shifts: Sequence[Theorem]) -> Shown:
        used = [*[x for _, factors in summands for x in factors], *shifts]
        schema, proofs = Schema(self._document, is_ring_operation), {x: self._cite(x) for x in used}
        return FALSE, contradiction(schema, self.normalizer, proofs, summands, shifts)


def _terms(arguments: Sequence[Any]) -> Iterator[Term]:
    for argument in arguments:
        if isinstance(argument, Term):
            yield argument
        elif isinstance(argument, list | tuple):
            yield from _terms(argument)
