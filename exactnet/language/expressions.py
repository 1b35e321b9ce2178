"""From the tree of an expression or formula to its term, as written."""

from collections.abc import Sequence
from unicodedata import normalize

from flint import fmpq, fmpz
from lark import Token

from ..kernel.definedness import call_body
from ..kernel.errors import LimitError
from ..kernel.sorts import BOOL, INT, NET, REAL, VEC, Arrow, Sort, Structure, fits
from ..kernel.terms import ONE, Term, make, node, number, variable
from .calls import FORMS, UNARY, Calls
from .context import NUMBERS, Declared, noun
from .families import close, placeholder
from .scope import VALUE
from .syntax import Syntax, bare, nearest, parse, parts

MAX_DIGITS = 100_000  # of a number, the zeros that its exponent stands for included

_RELATIONS = {
    **{"==": "eq", "=": "eq", "!=": "ne", "≠": "ne", "<": "lt", ">": "gt"},
    **{"<=": "le", "≤": "le", ">=": "ge", "≥": "ge"},
}
CONSTANTS = {"pi": "pi", "π": "pi", "true": "true", "false": "false"}
_NOT_NUMBERS = ("nan", "inf", "infinity", "oo")
_MISPLACED = {
    "declaration": "a declaration belongs among the hypotheses, or after forall or exists",
    "labelled": "a label belongs on a hypothesis or a step",
    "span": "a range such as 1..n belongs in a parameter, as in `f[1..n] in Net`",
    "let": "`let` belongs among the hypotheses, or on a line of its own",
}


def unlabelled(item: Syntax) -> tuple[Token | None, Syntax]:
    return (item.children[0], item.children[1]) if item.data == "labelled" else (None, item)


def quantifier(tree: Syntax) -> str | None:
    if tree.data != "quantified":
        return None
    return {"∀": "forall", "∃": "exists"}.get(tree.children[0], str(tree.children[0]))


def _is_scaled(tree: Syntax) -> bool:
    while tree.data == "signed":
        tree = tree.children[1]
    return tree.data == "scaled"


class Elaborator(Calls):
    """Each rule of the grammar has the method of its name."""

    def elaborate(self, tree: Syntax, hint: Sort | None) -> Term:
        if tree.data in _MISPLACED:
            raise self.error(tree, _MISPLACED[tree.data])
        term: Term = getattr(self, f"_{tree.data}")(tree, hint)
        return term

    def _number(self, tree: Syntax, hint: Sort | None) -> Term:
        mantissa, _, exponent = tree.children[0].lower().partition("e")
        whole, _, fraction = mantissa.partition(".")
        if len(exponent) > 20 or len(mantissa) + abs(int(exponent or 0)) > MAX_DIGITS:
            raise self.source.error(tree, f"a number has over {MAX_DIGITS:,} digits", LimitError)
        return number(fmpz(whole + fraction) * fmpq(10) ** (int(exponent or 0) - len(fraction)))

    def _name(self, tree: Syntax, hint: Sort | None) -> Term:
        name = str(tree.children[0])
        value = self.lookup(name)
        if isinstance(value, Term):
            return value
        if value is not None:
            if any(parameter.variadic for parameter in value.signature.parameters):
                raise self.error(tree, f"{name} needs a list of arguments, as in {name}(a, b)")
            return self.invoke(value, [], tree, hint)
        if name in CONSTANTS:
            return node(CONSTANTS[name])
        if name in UNARY:
            x = placeholder("x", REAL)
            return close("lambda", [x], node(name, x))
        if name.lower() in _NOT_NUMBERS:
            raise self.error(tree, f"{name} is not a real number")
        if name in FORMS:
            raise self.error(tree, f"{name} needs arguments; for a variable, say `{name} in Real`")
        if self.inferred is None or name == "_" or self.scope.later(VALUE, name):
            raise self.unknown(tree.children[0], "name", VALUE, list(self.names))
        return variable(name, self.inferred.setdefault(name, REAL))

    def _group(self, tree: Syntax, hint: Sort | None) -> Term:
        items = parts(tree.children[1])
        if len(items) > 1:
            raise self.error(tree, "round brackets hold one expression; a vector is [a, b]")
        return self.read(bare(tree), hint)

    def _indexed(self, tree: Syntax, hint: Sort | None) -> Term:
        head, indices = tree.children
        term = self.read(head)
        if head.data == "name" and term.sort == REAL and self.infer(term, NUMBERS):
            term = variable(term.value[0], NUMBERS)
        for index in parts(indices):
            if term.sort == VEC:
                term = self.call_builtin("entry", term, self.term(index, INT))
            elif isinstance(term.sort, Arrow):
                term = call_body(term, [self.term(index, term.sort.argument)])
            else:
                cause = f"{noun(term.sort)} has no items; declare a family as in `f[j] in Net`"
                raise self.error(head, cause)
        return term

    def _field(self, tree: Syntax, hint: Sort | None) -> Term:
        record, name = self.read(tree.children[0]), tree.children[1]
        if not isinstance(record.sort, Structure):
            advice = f"; write {name}(...)" if self.scope.find(VALUE, name) else ""
            raise self.error(name, f"{noun(record.sort)} has no fields{advice}")
        names = [field for field, _ in record.sort.fields]
        if name not in names:
            advice = nearest(name, names) or f"; it has {', '.join(names)}"
            raise self.error(name, f"{record.sort} has no field {name}{advice}")
        return make("field", [record], names.index(name))

    def _factorial(self, tree: Syntax, hint: Sort | None) -> Term:
        if tree.children[0].data == "factorial":
            raise self.error(tree, "n!! is ambiguous; write factorial(factorial(n)), or a prod")
        return self.call_builtin("factorial", self.term(tree.children[0], INT))

    def _sign_call(self, tree: Syntax, hint: Sort | None) -> Term:
        op = {"√": "sqrt", "⌊": "floor", "⌈": "ceil"}[tree.children[0]]
        return node(op, self.term(tree.children[1], REAL))

    def _power(self, tree: Syntax, hint: Sort | None) -> Term:
        if _is_scaled(tree.children[1]):
            raise self.error(tree, "a power like 2^3n is ambiguous; write 2^(3n) or 2^3*n")
        return node("pow", *[self.term(child, REAL) for child in tree.children])

    def _raised(self, tree: Syntax, hint: Sort | None) -> Term:
        base, token = tree.children
        text = " " * (token.column - 1) + normalize("NFKC", token).replace("−", "-")
        exponent = parse(text, "phrase", self.source, token.line).children[0].children[0]
        return node("pow", self.term(base, REAL), self.term(exponent, REAL))

    def _operands(self, trees: Sequence[Syntax], hint: Sort | None) -> list[Term]:
        """Numbers, or vectors if one of them is."""
        terms = [self.read(tree, VEC if hint == VEC else None) for tree in trees]
        sort = VEC if hint == VEC or any(term.sort == VEC for term in terms) else REAL
        return [self.fit(term, sort, tree) for term, tree in zip(terms, trees, strict=True)]

    def _signed(self, tree: Syntax, hint: Sort | None) -> Term:
        [term] = self._operands(tree.children[1:], hint)
        if tree.children[0] == "+":
            return term
        if term.sort == VEC:
            return self.call_builtin("vector_scale", number(-1), term)
        return node("neg", term)

    def _sum(self, tree: Syntax, hint: Sort | None) -> Term:
        first, *rest = self._operands(tree.children[::2], hint)
        signed = list(zip(tree.children[1::2], rest, strict=True))
        if first.sort == VEC:
            for sign, term in signed:
                first = self.call_builtin(
                    "vector_add" if sign == "+" else "vector_sub", first, term
                )
            return first
        if tree.children[1::2] == ["-"]:
            return node("sub", first, *rest)
        return node("add", first, *[t if sign == "+" else node("neg", t) for sign, t in signed])

    def _scaled(self, tree: Syntax, hint: Sort | None) -> Term:
        coefficient, factor = tree.children
        return self._product(
            Syntax("product", [Syntax("number", [coefficient]), "*", factor]), hint
        )

    def _product(self, tree: Syntax, hint: Sort | None) -> Term:
        trees, signs = tree.children[::2], ["*", *tree.children[1::2]]
        if "∘" in signs:
            if set(signs[1:]) != {"∘"}:
                raise self.error(tree, "∘ cannot be mixed with * or / without brackets")
            return self.composition(trees)
        terms = [self.read(factor) for factor in trees]
        vectors = [position for position, term in enumerate(terms) if term.sort == VEC]
        if hint == VEC and not vectors:
            vectors = [max(position for position, sign in enumerate(signs) if sign == "*")]
            terms[vectors[0]] = self.term(trees[vectors[0]], VEC)
        factors: list[Term] = []
        for position, (sign, term, factor) in enumerate(zip(signs, terms, trees, strict=True)):
            if sign == "/" and _is_scaled(factor):
                raise self.error(factor, "a quotient like 1/2n is ambiguous; write 1/(2n) or n/2")
            if sign == "/":
                factors = [node("div", _multiplied(factors), self.fit(term, REAL, factor))]
            elif position not in vectors[:1]:
                factors.append(self.fit(term, REAL, factor))
        if vectors:
            return self.call_builtin("vector_scale", _multiplied(factors), terms[vectors[0]])
        return _multiplied(factors)

    def _chain(self, tree: Syntax, hint: Sort | None) -> Term:
        sides, links = tree.children[::2], []
        for left, sign, right in zip(sides, tree.children[1::2], sides[1:], strict=False):
            op = _RELATIONS[sign]
            if op not in ("eq", "ne"):
                links.append(node(op, self.term(left, REAL), self.term(right, REAL)))
            elif any(self.is_form(bare(side), "architecture") for side in (left, right)):
                networks = self._compared_shape(bare(left)), self._compared_shape(bare(right))
                same = self.call_builtin("same_architecture", *networks)
                links.append(same if op == "eq" else node("not", same))
            else:
                links.append(self._equation(op, *self._alike(left, right)))
        return links[0] if len(links) == 1 else make("and", links)

    def _equation(self, op: str, *sides: Term) -> Term:
        """A realization is compared on its domain."""
        found = [self.realization(side) for side in sides]
        sizes = [self.call_builtin("inputs", pair[0]) for pair in found if pair]
        if not sizes:
            return node(op, *sides)
        x = placeholder("x", VEC)
        domain = node("and", node("eq", self.call_builtin("dim", x), sizes[0]))
        agree = node("eq", *[self.value_at(side, x) for side in sides])
        same = close("forall", [x], node("implies", domain, agree))
        same = node("and", node("eq", *sizes), same) if len(sizes) == 2 else same
        return same if op == "eq" else node("not", same)

    def _compared_shape(self, tree: Syntax) -> Term:
        if tree.data in ("group", "vector"):
            return self.invoke(self.builtin("shape"), parts(tree.children[1]), tree, NET)
        args = parts(tree.children[1]) if self.is_form(tree, "architecture") else []
        return self.term(args[0] if len(args) == 1 else tree, NET)

    def _alike(self, left: Syntax, right: Syntax) -> tuple[Term, Term]:
        """Two terms of one sort, each helping to settle the other's."""
        if bare(left).data == "function" and bare(right).data != "function":
            other, one = self._alike(right, left)
            return one, other
        one = self.read(left)
        other = self.read(right, None if fits(one.sort, REAL) else one.sort)
        if fits(one.sort, other.sort) or fits(other.sort, one.sort):
            return one, other
        if one.sort == REAL:
            is_arithmetic = left.data in ("sum", "product", "scaled", "signed")
            one = self.read(left, VEC) if is_arithmetic and other.sort == VEC else one
            return self.fit(one, other.sort, left), other
        return one, self.fit(other, one.sort, right)

    def _connected(self, op: str, trees: Sequence[Syntax]) -> Term:
        return make(op, [self.term(tree, BOOL) for tree in trees])

    def _negated(self, tree: Syntax, hint: Sort | None) -> Term:
        return self._connected("not", tree.children)

    def _conjunction(self, tree: Syntax, hint: Sort | None) -> Term:
        return self._connected("and", tree.children)

    def _disjunction(self, tree: Syntax, hint: Sort | None) -> Term:
        return self._connected("or", tree.children)

    def _implies(self, tree: Syntax, hint: Sort | None) -> Term:
        return self._connected("implies", tree.children)

    def _iff(self, tree: Syntax, hint: Sort | None) -> Term:
        return self._connected("eq", tree.children)

    def _conditional(self, tree: Syntax, hint: Sort | None) -> Term:
        test, yes, no = tree.children
        condition = self.term(test, BOOL)
        with self.local(condition):
            first = self.read(yes, hint)
        with self.local(node("not", condition)):
            second = self.read(no, hint)
        if not fits(first.sort, second.sort) and not fits(second.sort, first.sort):
            sort = hint or (second.sort if first.sort == REAL else first.sort)
            first, second = self.fit(first, sort, yes), self.fit(second, sort, no)
        elif hint is not None and hint != INT and first.sort == REAL:
            first, second = self.fit(first, hint, yes), self.fit(second, hint, no)
        return node("if", condition, first, second)

    def _function(self, tree: Syntax, hint: Sort | None) -> Term:
        head, body = tree.children
        items = parts(head.children[1]) if head.data == "group" else [head]
        with self.local():
            variables = []
            for item in self.declarations(items):
                if isinstance(item, Declared):
                    variables.append(self.introduce(item.name, self.required(item).sort))
                elif item.data == "name":
                    sort = hint.argument if isinstance(hint, Arrow) else REAL
                    variables.append(self.introduce(item.children[0], sort))
                else:
                    cause = "a function is written `x -> ...`; between formulas write `implies`"
                    raise self.error(item, cause)
                hint = hint.result if isinstance(hint, Arrow) else None
            return close("lambda", variables, self.read(body, hint))

    def _quantified(self, tree: Syntax, hint: Sort | None) -> Term:
        op = quantifier(tree) or ""
        with self.local():
            variables, conditions = [], []
            for item in self.declarations(parts(tree.children[1])):
                if isinstance(item, Declared):
                    variables.append(self.introduce(item.name, self.required(item).sort))
                elif not variables:
                    raise self.error(item, f"{op} starts with a declaration, as in `x in Real`")
                elif item.data == "let":
                    self.names[str(item.children[0])] = self.abbreviation(item)
                else:
                    conditions.append(self.term(unlabelled(item)[1], BOOL))
                    self.known += (conditions[-1],)
            body = self.term(tree.children[2], BOOL)
        if op == "choose" and len(variables) > 1:
            raise self.error(tree, "choose takes one variable")
        if conditions and op == "forall":
            body = node("implies", make("and", conditions), body)
        elif conditions:
            body = make("and", [*conditions, body])
        return close(op, variables, body)


def _multiplied(factors: Sequence[Term]) -> Term:
    return make("mul", factors) if len(factors) > 1 else factors[0] if factors else ONE
