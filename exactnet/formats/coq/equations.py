"""Proofs in Coq that a term equals its normal form, which the kernel's steps take for granted."""

from collections.abc import Callable, Sequence
from functools import reduce

from ...kernel.errors import Error
from ...kernel.normal import MAX_EXPONENT, MAX_RANGE, conjuncts, negation, normal
from ...kernel.polynomials import content, polynomial
from ...kernel.sorts import BOOL, INT, REAL, Arrow, Sort
from ...kernel.terms import (
    BINDERS,
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    apply,
    instantiate,
    lift,
    make,
    node,
    number,
    variable,
)
from .document import Document, Named, Names, Schema
from .syntax import (
    BINDER,
    Code,
    binder,
    call,
    inhabitant,
    is_integral,
    operation,
    pointwise,
    stored,
    value_type,
)

Rewrite = tuple[Term, Code]  # a term equal to the given one, and the proof

SAME = Code("eq_refl")
_COMPARISONS = ("le", "lt", "ge", "gt", "eq")
_EXTENSIONAL = "functional_extensionality _ _ (fun {} => {})"
_INDEX = make("bound", (), (0, INT))


def is_ring_operation(term: Term) -> bool:
    if term.op == "div":
        return term.args[1].op == "num" and term.args[1] is not ZERO
    return term.op in ("num", "add", "mul", "sub", "neg")


def chain(*proofs: Code) -> Code:
    steps = [proof for proof in proofs if proof != SAME] or [SAME]
    return reduce(lambda first, second: call("eq_trans", first, second), steps)


def congruent(function: Code, proofs: Sequence[Code]) -> Code:
    first = call("f_equal", function, proofs[0])
    return reduce(lambda done, proof: call("apply_equal", done, proof), proofs[1:], first)


def under(proof: Code) -> Code:
    return Code(f"fun x => {proof.text}", BINDER)


def retraction(sort: Sort, code: Code) -> Code:
    """Loading a stored value and storing it again changes nothing."""
    if not is_integral(sort):
        return call("eq_refl", code)
    return pointwise("Int_part_IZR", sort, code, _EXTENSIONAL)


class Normalizer:
    def __init__(self, document: Document) -> None:
        self._document, self._show = document, document.show
        self._equations: dict[Term, Named] = {}
        self._integers: dict[Term, Named] = {}

    def proof(self, term: Term, names: Names = ()) -> Code:
        """term = normal(term)"""
        if normal(term) is term:
            return call("eq_refl", self._show(term, names))
        if term not in self._equations:
            rest = f": {self._show(term)} = {self._show(normal(term))} := {self._prove(term).text}"
            self._equations[term] = self._document.define("n", term.free | term.loose, rest)
        return self._document.cite(self._equations[term], names)

    def forward(self, formula: Term, proof: Code) -> Code:
        """From a proof of the formula, one of its normal form."""
        return proof if normal(formula) is formula else call("cast", self.proof(formula), proof)

    def backward(self, formula: Term, proof: Code) -> Code:
        if normal(formula) is formula:
            return proof
        return call("cast", call("eq_sym", self.proof(formula)), proof)

    def _equal(self, left: Term, right: Term, names: Names = ()) -> Code:
        if normal(left) is not normal(right):
            raise Error(f"the export to Coq cannot follow the normal form of a `{left.op}` term")
        return chain(self.proof(left, names), call("eq_sym", self.proof(right, names)))

    def whole(self, term: Term, names: Names = ()) -> Code:
        """The values of a term whose sort ends in Int are integers."""
        if term not in self._integers:
            claim = pointwise("whole", term.sort, self._show(term), "forall {}, {}").text
            rest = f": {claim} := {self._whole(term).text}"
            self._integers[term] = self._document.define("w", term.free | term.loose, rest)
        return self._document.cite(self._integers[term], names)

    def _whole(self, term: Term) -> Code:
        match term.op, term.args:
            case (("add" | "mul" | "sub" | "max" | "min"), (_, *_)):
                parts = map(self.whole, term.args)
                return reduce(lambda x, y: call(f"whole_{term.op}", "_ _", x, y), parts)
            case (("neg" | "abs"), (x,)):
                return call(f"whole_{term.op}", "_", self.whole(x))
            case "pow", (base, exponent):
                return call("whole_power", "_", f"{exponent.value}%N", self.whole(base))
            case (("sum" | "prod" | "largest"), (function, _, _)):
                return call(f"whole_{term.op}", *map(self._show, term.args), self.whole(function))
            case "if", (_, left, right):
                claim = pointwise("whole", term.sort, Code("y"), "forall {}, {}").text
                cases = *map(self._show, term.args), self.whole(left), self.whole(right)
                return call("ite_cases", f"(fun y : {value_type(term.sort)} => {claim})", *cases)
            case "lambda", (body,):
                return under(self.whole(body, ("x",)))
            case "app", (function, *args):
                proof, sort = self.whole(function), function.sort
                for arg in args:
                    assert isinstance(sort, Arrow)
                    proof, sort = call(proof, stored(sort.argument, self._show(arg))), sort.result
                return proof
        return Code(f"{'fun _ => ' * _arity(term.sort)}whole_IZR _", BINDER)

    def round_trip(self, term: Term) -> Code:
        """Storing the value of a term whose sort ends in Int, and loading it, changes nothing."""
        return pointwise("", term.sort, self.whole(term), _EXTENSIONAL)

    def hole(self, sort: Sort) -> Term:
        return variable(self._document.fresh("\0"), sort)

    def _prove(self, term: Term) -> Code:
        op, args = term.op, term.args
        if is_ring_operation(term):
            return self._by_schema(term, is_ring_operation, "polynomial")
        if op in _COMPARISONS and args[0].sort in (INT, REAL):
            return self._comparison(term)
        proofs, result = [], normal(term)
        step = self._before_arguments(term)
        if step is None:
            term, proof = self._arguments(term)
            proofs.append(proof)
            step = None if term is result else self._outermost(term)
        if step is not None:
            term, proof = step
            proofs.append(proof if proof != SAME else call("eq_refl", self._show(term)))
        if normal(term) is not result:
            raise Error(f"the export to Coq cannot follow the normal form of a `{op}` term")
        return chain(*proofs, SAME if term is result else self.proof(term))

    def _by_schema(
        self, term: Term, is_open: Callable[[Term], bool], tactic: str, gap: Term | None = None
    ) -> Code:
        """The tactic sees the operations that are open, with the rest in normal form."""
        schema = Schema(self._document, is_open)
        left = schema.show(term)
        for part, name in list(schema.unknowns.items()):
            if normal(part) is not part:
                schema.premise(f"{name} = {schema.show(normal(part))}", self.proof(part))
        if gap is not None:
            cases = f"{schema.show(gap)} <= -1 \\/ 0 <= {schema.show(gap)}"
            schema.premise(cases, call("whole_gap", "_", self.whole(gap)))
        return schema.conclude(f"{left} = {schema.show(normal(term))}", tactic)

    def _comparison(self, term: Term) -> Code:
        result = normal(term)
        rounded = _positive(normal(node("le", *term.args)) if result is FALSE else result)
        is_rounded = rounded.op == "le" and rounded.args[1].sort == INT
        opened = {term, result, _positive(result)}
        return self._by_schema(
            term,
            lambda part: part in opened or is_ring_operation(part),
            "comparison",
            rounded.args[1] if is_rounded else None,
        )

    def _conjunction(self, term: Term, result: Term) -> Code:
        opened = [x for x in (*term.args, result) if x.op in ("and", "true", "false")]
        if result is not FALSE:
            return self._fact(term, result, opened, "conjunction")
        denials = [y for x in term.args for y in conjuncts(x) if y.op in ("not", "false")]
        return self._fact(term, result, opened + denials, "clash")

    def _before_arguments(self, term: Term) -> Rewrite | None:
        match term.op, term.args:
            case "div", (left, right):
                return node("mul", left, node("inv", right)), SAME
            case "ne", _:
                return node("not", node("eq", *term.args)), SAME
            case "implies", (premise, conclusion):
                result = node("not", node("and", premise, node("not", conclusion)))
                return result, call("implies_denial", *map(self._show, term.args))
            case "or", ():
                return FALSE, SAME
            case "or", _:
                result = node("not", make("and", [node("not", arg) for arg in term.args]))
                *others, last = map(self._show, term.args)
                proof = call("eq_sym", call("not_not", last))
                return result, reduce(lambda x, y: call("or_denial", y, x), others[::-1], proof)
            case "whole", (x,):
                return node("floor", x), SAME
            case "exists", (body,):
                denial = make("forall", [node("not", body)], term.value)
                return node("not", denial), call("exists_not_all", self._predicate(term))
            case "inv", (Term(op="mul") as x,):
                result = make("mul", [node("inv", factor) for factor in x.args])
                return result, self._fact(term, result, [x, result, *result.args], "inverses")
            case "inv", (Term(op="pow", args=(base, Term(op="num") as n)),):
                if n.sort == INT and 0 <= n.value <= MAX_EXPONENT:
                    proof = call("inverse_power", self._show(base), f"{n.value}%nat")
                    return node("pow", node("inv", base), n), proof
        return None

    def _predicate(self, term: Term) -> Code:
        return self._show(make("lambda", term.args, term.value))

    def _fact(self, left: Term, right: Term, opened: Sequence[Term], tactic: str) -> Code:
        schema = Schema(self._document, lambda part: part is left or part in opened)
        return schema.conclude(f"{schema.show(left)} = {schema.show(right)}", tactic)

    def _arguments(self, term: Term) -> Rewrite:
        label = ("", term.value[1]) if term.op in BINDERS else term.value
        result = make(term.op, [normal(arg) for arg in term.args], label)
        if result.args == term.args:
            return result, SAME
        if term.op in BINDERS:
            functions = self._predicate(term), self._predicate(result)
            bodies = under(self.proof(term.args[0], ("x",)))
            if term.op != "choose":
                return result, call(f"{term.op}_equal", *functions, bodies)
            chooser = Code(f"fun y => {binder(term, 'x', call('y', 'x')).text}", BINDER)
            return result, call("f_equal", chooser, call("lambda_equal", *functions, bodies))
        changed = {x: Code(f"y{at}") for at, x in enumerate(term.args) if normal(x) is not x}
        body = operation(term, [changed.get(arg) or self._show(arg) for arg in term.args])
        binders = " ".join([f"({name} : {value_type(x.sort)})" for x, name in changed.items()])
        function = Code(f"fun {binders} => {body.text}", BINDER)
        return result, congruent(function, [self.proof(arg) for arg in changed])

    def _outermost(self, term: Term) -> Rewrite:
        """One rule of the normal form, for a term whose arguments are normal."""
        result, shown = normal(term), [self._show(arg) for arg in term.args]
        match term.op, term.args:
            case "and", _:
                return result, self._conjunction(term, result)
            case "not", (x,) if x.op == "not":
                return result, call("not_not", self._show(result))
            case "not", (x,):
                return result, self._fact(term, result, [x, result], "logic")
            case "forall", (body,):
                return body, call("forall_constant", inhabitant(term.value[1]), *shown)
            case "lambda", (body,):
                function = lift(apply(*body.args[:-1]), -1)
                same = call("f_equal", self._show(function), retraction(term.value[1], Code("x")))
                return function, call("lambda_equal", "_ _", under(same))
            case "app", (function, *args):
                return self._application(function, args)
            case "field", _:
                return result, self.round_trip(result) if is_integral(term.sort) else SAME
            case (("sum" | "prod" | "largest"), _):
                return self._range(term)
            case "if", (condition, left, right):
                if condition in (TRUE, FALSE):
                    branch = left if condition is TRUE else right
                    return branch, call(f"ite_{condition.op}", *shown[1:])
                if term.sort == BOOL:
                    cases = node("implies", condition, left), node("or", condition, right)
                    return node("and", *cases), call("ite_formula", *shown)
                if left is right:
                    return left, call("ite_same", *shown[:2])
                return result, call("ite_not", self._show(negation(condition)), *shown[1:])
            case "eq", (left, right):
                opened = [x for x in (left, right) if x.op in ("true", "false", "not")]
                opened += [result] if result.op in ("true", "false", "not") else []
                opened += [result] if set(result.args) == {left, right} else []
                tactic = "equivalence" if left.sort == BOOL else "equation"
                return result, self._fact(term, result, opened, tactic)
            case "inv", (x,):
                return self._inverse(term, x)
            case "pow", (base, exponent):
                return self._power(base, int(exponent.value), result)
            case (("floor" | "ceil"), (x,)) if x.sort == INT:
                return x, call(f"{term.op}_whole", "_", self.whole(x))
            case (("max" | "min"), _) if result.args == term.args[::-1] and result.op == term.op:
                return result, call(f"R{term.op}_comm", *shown)
        return result, self._arithmetic(term, result, f"evaluate_{term.op}")

    def _arithmetic(self, left: Term, right: Term, tactic: str) -> Code:
        schema = Schema(self._document, lambda part: part is left or is_ring_operation(part))
        return schema.conclude(f"{schema.show(left)} = {schema.show(right)}", tactic)

    def _inverse(self, term: Term, x: Term) -> Rewrite:
        if x is ZERO:
            return ZERO, Code("Rinv_0")
        if x.op == "num":
            return normal(term), self._arithmetic(term, normal(term), "field")
        if x.op == "inv":
            return x.args[0], call("Rinv_inv", self._show(x.args[0]))
        if (factors := self._before_arguments(term)) is not None and x.op == "mul":
            return factors
        scale = number(content(polynomial(x)))
        factored = node("mul", scale, normal(node("div", x, scale)))
        return node("inv", factored), call("f_equal", "Rinv", self._equal(x, factored))

    def _power(self, base: Term, n: int, result: Term) -> Rewrite:
        if n < 0:
            proof = call("power_negative", self._show(base), f"{-n}%positive")
            return node("pow", node("inv", base), number(-n)), proof
        schema = Schema(self._document, is_ring_operation)
        statement = f"{schema.show(base)} ^ {n} = {schema.show(result)}"
        literal = call("power_literal", self._show(base), f"{n}%nat")
        return result, chain(literal, schema.conclude(statement, "polynomial"))

    def _application(self, function: Term, args: Sequence[Term]) -> Rewrite:
        if function.op == "if":
            condition, left, right = function.args
            head = self.hole(function.sort)
            use = self._document.context(apply(head, *args), [head])
            result = node("if", condition, apply(left, *args), apply(right, *args))
            return result, call("ite_map", use, *map(self._show, function.args))
        proofs, rest, written = [], list(args), function
        while written.op == "lambda" and rest:
            value, body, sort = rest.pop(0), function.args[0], function.value[1]
            if is_integral(sort):
                place = self.hole(sort)
                use = self._document.context(apply(instantiate(body, [place]), *rest), [place])
                proofs.append(call("f_equal", use, self.round_trip(value)))
            function, written = instantiate(body, [value]), written.args[0]
        return apply(function, *rest), chain(*proofs)

    def _range(self, term: Term) -> Rewrite:
        function, lo, hi = term.args
        shown, gap = [self._show(arg) for arg in term.args], node("sub", hi, lo)
        span = normal(gap)
        if span.op == "num" and span.value < MAX_RANGE:
            count = int(span.value) + 1
            items = [apply(function, node("add", lo, number(i))) for i in range(count)]
            if term.op == "largest":
                result = reduce(lambda x, y: node("max", x, y), items, apply(function, lo))
            else:
                result = node("add", ZERO, *items) if term.op == "sum" else node("mul", ONE, *items)
            return result, call(f"short_{term.op}", *shown, f"({span.value})%Z", self.proof(gap))
        body = apply(lift(function, 1), _INDEX)
        summands, totals, proof = [ZERO], [ZERO], call("sum_of_zero", *shown[1:])
        for monomial, coefficient in polynomial(normal(body)).items():
            inside = make("mul", [x for x in monomial if _INDEX.value in x.loose])
            outside = [x for x in monomial if _INDEX.value not in x.loose]
            summands.append(node("mul", node("mul", number(coefficient), *outside), inside))
            factor = lift(summands[-1].args[0], -1)
            part = make("lambda", [inside], ("", INT))
            totals.append(node("mul", factor, node("sum", part, lo, hi)))
            proof = call("sum_linear", self._show(factor), self._show(part), proof)
        values = under(self._equal(body, make("add", summands), ("x",)))
        return make("add", totals), call("sum_of_equal", shown[0], proof, values)


def _positive(formula: Term) -> Term:
    return formula.args[0] if formula.op == "not" else formula


def _arity(sort: Sort) -> int:
    return 1 + _arity(sort.result) if isinstance(sort, Arrow) else 0
