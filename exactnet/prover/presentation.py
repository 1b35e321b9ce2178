"""Normal forms, rewritten as a person would write them. The result still has to be proved."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from ..kernel.normal import negation
from ..kernel.polynomials import polynomial
from ..kernel.sorts import fits
from ..kernel.terms import ONE, SIGNATURES, ZERO, Term, apply, make, node, number, replace, subterms
from ..language import Scope, builtin, show
from ..language.families import balanced
from .clock import attempt
from .search import follows
from .tableau.matching import is_number

QUESTION_SECONDS = 0.5  # to find whether a neater spelling means the same
MAX_ARRANGED = 200  # monomials; a longer polynomial stays expanded
SHORT = 3  # monomials; so few read best expanded


def presented(term: Term, hypotheses: Sequence[Term], scope: Scope) -> Term:
    return _Presenter(tuple(hypotheses), scope).write(term)


class _Presenter(NamedTuple):
    hypotheses: tuple[Term, ...]
    scope: Scope

    def write(self, term: Term) -> Term:
        match term.op:
            case "add" | "mul" | "inv" if len(polynomial(term)) <= MAX_ARRANGED:
                return _Ring(term, self.write).arranged()
            case "if":
                test, first, second = term.args
                sides = self._given(test).write(first), self._given(negation(test)).write(second)
                return node("if", self._with_ends(test), *sides)
            case "max" | "min":
                items = sorted(map(self.write, self._contenders(term)), key=_order)
                return balanced(term.op, items)
            case "floor" if term.args[0].op == "pow" and self._holds("eq", term, term.args[0]):
                return node("whole", self.write(term.args[0]))
            case "app" if _is_call(term, "width"):
                network, k = term.args[1:]
                for name, end in (("inputs", ZERO), ("outputs", apply(builtin("depth"), network))):
                    if self._holds("eq", k, end, effort=0):
                        return apply(builtin(name), network)
        return make(term.op, [self._argument(term, arg) for arg in term.args], term.value)

    def _argument(self, term: Term, arg: Term) -> Term:
        if not is_number(arg) or arg.loose:
            return self._with_ends(arg)
        written = self.write(arg)
        return written if fits(written.sort, arg.sort) or term.op in SIGNATURES else arg

    def _with_ends(self, term: Term) -> Term:
        widths = [part for part in subterms(term) if _is_call(part, "width") and not part.loose]
        return replace(term, {part: self.write(part) for part in widths})

    def _contenders(self, term: Term) -> list[Term]:
        """The operands that no other one beats, with max_width for hidden_width where it serves."""
        items = list(dict.fromkeys(_operands(term.op, term)))
        for position, item in enumerate(items):
            if term.op == "max" and _is_call(item, "hidden_width"):
                widest = apply(builtin("max_width"), item.args[1])
                items[position] = widest if self._holds("le", widest, term) else item
        beats = "ge" if term.op == "max" else "le"
        for item in sorted(items, key=_order, reverse=True):
            if any(other is not item and self._holds(beats, other, item) for other in items):
                items.remove(item)
        return items

    def _given(self, condition: Term) -> "_Presenter":
        return _Presenter((*self.hypotheses, condition), self.scope)

    def _holds(self, relation: str, left: Term, right: Term, effort: int = 1) -> bool:
        with attempt(QUESTION_SECONDS):
            goal = node(relation, left, right)
            return follows(self.hypotheses, goal, self.scope, effort) is not None
        return False


def _is_call(term: Term, *names: str) -> bool:
    return term.op == "app" and term.args[0].op == "const" and term.args[0].value.name in names


def _operands(op: str, term: Term) -> list[Term]:
    return [x for arg in term.args for x in _operands(op, arg)] if term.op == op else [term]


def _order(term: Term) -> tuple[bool, bool, str]:
    return term.op == "num", term.op != "var", show(term)


class _Ring:
    """A polynomial in atoms and in inverses of such polynomials, as a quotient in flint."""

    def __init__(self, term: Term, write: Callable[[Term], Term]) -> None:
        self.rows = [_with_bases(monomial, c) for monomial, c in polynomial(term).items()]
        atoms = {atom for monomial, _ in self.rows for atom in _atoms(monomial)}
        written = {atom: write(atom) for atom in atoms}
        self.atoms = sorted(atoms, key=lambda atom: _order(written[atom]))
        self.written = [written[atom] for atom in self.atoms]
        self.context = fmpq_mpoly_ctx.get(("x", max(len(atoms), 1)), "deglex")

    def arranged(self) -> Term:
        """Over one denominator if that is no longer than a fraction for each."""
        fractions: dict[str, tuple[fmpq_mpoly, fmpq_mpoly]] = {}
        for row in self.rows:
            above, below = self._quotient([row])
            earlier, _ = fractions.get(str(below), (0, below))
            fractions[str(below)] = earlier + above, below
        options = [self._fraction(*self._quotient(self.rows))]
        if len(fractions) > 1:
            options.append(_sum([self._fraction(*parts) for parts in fractions.values()]))
        return min(options, key=_length)

    def _quotient(
        self, rows: Sequence[tuple[Sequence[Term], fmpq]]
    ) -> tuple[fmpq_mpoly, fmpq_mpoly]:
        top, bottom = self.context.constant(0), self.context.constant(1)
        for monomial, coefficient in rows:
            above, below = self.context.constant(coefficient), self.context.constant(1)
            for atom in monomial:
                if atom in self.atoms:
                    above *= self.context.gen(self.atoms.index(atom))
                else:
                    under, over = self._quotient(list(polynomial(atom.args[0]).items()))
                    above, below = above * over, below * under
            top, bottom = top * below + above * bottom, bottom * below
            common = top.gcd(bottom)
            top, bottom = top / common, bottom / common
        return top, bottom

    def _fraction(self, above: fmpq_mpoly, below: fmpq_mpoly) -> Term:
        if above.is_zero():
            return ZERO
        scale = _content(above) / _content(below)
        top = above / _content(above) * scale.p
        bottom = below / _content(below) * scale.q
        if bottom.leading_coefficient() < 0:
            top, bottom = -top, -bottom
        if bottom.is_one():
            return self._polynomial(top)
        options = [node("div", self._polynomial(top, is_factor=True), self._factored(bottom))]
        if bottom.is_constant() and len(top) <= SHORT:
            options.append(self._expanded(top / bottom))
        return min(options, key=_length)

    def _polynomial(self, p: fmpq_mpoly, is_factor: bool = False) -> Term:
        options = [self._expanded(p)]
        sums = sum(n for factor, n in p.factor()[1] if len(factor) > 1)
        is_plain = all(
            atom.op == "var" for atom, n in zip(self.atoms, p.degrees(), strict=False) if n > 0
        )
        if is_factor or sums > 1 or len(p) > SHORT or not is_plain:
            options.insert(0, self._factored(p))
        if len(p) > SHORT or not is_plain:
            options += self._collected(p)
        # Above a fraction bar, factors are worth one more symbol.
        return min(options, key=lambda term: _length(term) - (is_factor and term is options[0]))

    def _collected(self, p: fmpq_mpoly) -> Iterator[Term]:
        """By the powers of one atom, with factored coefficients."""
        for position, top in enumerate(p.degrees()):
            groups: dict[int, dict[tuple[int, ...], fmpq]] = {}
            for powers, coefficient in p.terms():
                groups.setdefault(powers[position], {})[powers] = coefficient
            if top > 0 and len(groups) > 1:
                parts = [self.context.from_dict(groups[n]) for n in sorted(groups, reverse=True)]
                rest = [self._loose(parts.pop())] if 0 in groups else []
                yield _sum([*map(self._factored, parts), *rest])

    def _loose(self, p: fmpq_mpoly) -> Term:
        return min(self._expanded(p), self._factored(p), key=_length)

    def _factored(self, p: fmpq_mpoly) -> Term:
        scale, factors = p.factor()
        written = []
        for factor, n in sorted(
            factors, key=lambda pair: (len(pair[0]), len(str(pair[0])), str(pair[0]))
        ):
            if scale < 0 and n % 2 and min(factor.coeffs()) < 0:
                scale, factor = -scale, -factor
            written.append(_power(self._expanded(factor), n))
        return _product(scale, written)

    def _expanded(self, p: fmpq_mpoly) -> Term:
        return _sum(
            [
                _product(
                    c, [_power(atom, n) for atom, n in zip(self.written, powers, strict=False) if n]
                )
                for powers, c in p.terms()
            ]
        )


def _with_bases(monomial: Sequence[Term], coefficient: fmpq) -> tuple[Sequence[Term], fmpq]:
    """log(x)/log(b) as one atom, for a number b."""
    rest = list(monomial)
    for inverse in monomial:
        base = inverse.args[0] if inverse.op == "inv" else inverse
        logs = [atom for atom in rest if atom.op == "log"]
        if base is not inverse and base.op == "log" and not base.free and logs:
            (x,), (b,) = logs[0].args, base.args
            rest.remove(inverse)
            logarithm = (
                apply(builtin("log2"), x) if b is number(2) else apply(builtin("log_base"), x, b)
            )
            rest[rest.index(logs[0])] = logarithm
    return rest, coefficient


def _atoms(monomial: Sequence[Term]) -> Iterator[Term]:
    for atom in monomial:
        if atom.op == "inv":
            for inner in polynomial(atom.args[0]):
                yield from _atoms(inner)
        else:
            yield atom


def _content(p: fmpq_mpoly) -> fmpq:
    divisor = fmpq(0)
    for coefficient in p.coeffs():
        divisor = divisor.gcd(coefficient)
    return divisor


def _length(term: Term) -> int:
    """Roughly the number of symbols, with a measure counted as more than a letter."""
    if term.op in ("add", "sub", "mul", "div", "neg"):
        return sum(map(_length, term.args)) + (term.op in ("div", "neg"))
    return 2 if term.op in ("num", "var") else 3 if term.op == "pow" else 4


def _power(base: Term, n: int) -> Term:
    return base if n == 1 else node("pow", base, number(int(n)))


def _product(scale: fmpq, factors: Sequence[Term]) -> Term:
    items = [number(abs(fmpq(scale.p)))] * (abs(scale.p) != 1) + list(factors)
    size = make("mul", items) if len(items) > 1 else items[0] if items else ONE
    size = size if scale.q == 1 else node("div", size, number(fmpq(scale.q)))
    return node("neg", size) if scale < 0 else size


def _summands(term: Term) -> list[Term]:
    if term.op == "sub":
        return [*_summands(term.args[0]), node("neg", term.args[1])]
    return [part for arg in term.args for part in _summands(arg)] if term.op == "add" else [term]


def _sum(terms: Sequence[Term]) -> Term:
    """Whole counts come first, and a sum starts with a positive term if it has one."""
    items = [item for term in terms for item in _summands(term)]
    items.sort(key=lambda item: not _is_call(item, "params", "neurons"))
    total = items.pop(next((n for n, item in enumerate(items) if item.op != "neg"), 0))
    for item in items:
        total = node("sub", total, item.args[0]) if item.op == "neg" else node("add", total, item)
    return total
