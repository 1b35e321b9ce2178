"""The file being written: named terms, facts about them, and what is assumed."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import count
from typing import Any, NamedTuple

from ...kernel.errors import LimitError
from ...kernel.sorts import LAYER, NET, VEC, Sort
from ...kernel.terms import BINDERS, Constant, Term, subterms
from . import syntax
from .preamble import preamble, words
from .syntax import Code, call, loaded, stored_type, value_type

MAX_CHARACTERS = 50_000_000
MAX_LITERAL_EXPONENT = 1_000  # a statement writes x ^ n up to here; Coq's n is unary

_PART_CHARACTERS = 100  # charged for each part written in full, as sharing can hide very many
_ABSTRACT = (VEC, LAYER, NET)

Variable = tuple[Any, Sort]  # a name, or the index of a bound variable without its binder
Names = tuple[str, ...]  # of the binders above a term, outermost first


class Named(NamedTuple):
    """A definition or a fact, which takes the variables that it speaks of as arguments."""

    name: str
    variables: tuple[Variable, ...]


class Document:
    def __init__(self) -> None:
        self.declarations: list[str] = []  # what a reader needs to understand the theorems
        self.lines: list[str] = []
        self.assumed: list[str] = []
        self._facts: dict[str, str] = {}
        self._numbers = count(1)
        self._size = 0
        self._variables: dict[Variable, str] = {}
        self._constants: dict[Constant, str] = {}
        self._terms: dict[Term, Named] = {}

    def fresh(self, prefix: str) -> str:
        return f"{prefix}{next(self._numbers)}"

    def add(self, line: str) -> None:
        self._count(len(line))
        self.lines.append(line)

    def _count(self, characters: int) -> None:
        self._size += characters
        if self._size > MAX_CHARACTERS:
            raise LimitError(f"the Coq file would have over {MAX_CHARACTERS:,} characters")

    def text(self, *theorems: str) -> str:
        body = [*self.declarations, "\n".join(self.lines), *theorems]
        used = words("\n".join(body))
        body[:0] = [f"Variables ({x} : Set) (some'{x} : {x})." for x in _ABSTRACT if x in used]
        if used & {"Variable", "Hypothesis", *_ABSTRACT}:
            body = ["Section Assumptions.", *body, "End Assumptions."]
        return "\n\n".join([*preamble(used, self.assumed), *body])

    def assume(self, label: str, statement: Term) -> str:
        text, name = self.readable(statement).text, self.fresh("assumed")
        self.declarations.append(f"{syntax.comment(label)}\nHypothesis {name} : {text}.")
        self.assumed.append(f"{name}: {label}")
        return name

    def variable(self, variable: Variable, names: Names = ()) -> str:
        if isinstance(index := variable[0], int):
            return names[-1 - index] if index < len(names) else f"b{index - len(names)}"
        return self._variables.setdefault(variable, f"v{len(self._variables)}")

    def define(self, prefix: str, variables: Iterable[Variable], rest: str) -> Named:
        ordered = sorted(variables, key=lambda variable: (str(variable[0]), str(variable[1])))
        named = Named(self.fresh(prefix), tuple(ordered))
        binders = "".join([f" ({self.variable(x)} : {stored_type(x[1])})" for x in ordered])
        self.add(f"Definition {named.name}{binders} {rest}.")
        return named

    def once(self, prefix: str, rest: str, keyword: str = "Definition") -> Code:
        """A fact without variables, under the name that it had the first time."""
        if rest not in self._facts:
            self._facts[rest] = self.fresh(prefix)
            self.add(f"{keyword} {self._facts[rest]} {rest}.")
        return Code(self._facts[rest])

    def cite(self, named: Named, names: Names = ()) -> Code:
        return call(named.name, *[self.variable(x, names) for x in named.variables])

    def constant(self, constant: Term) -> Code:
        """Only constants have names that end in a prime, so no other name is hidden."""
        definition = constant.value
        if definition not in self._constants:
            is_open = definition.body is None or definition.measure is not None
            body = None if is_open else syntax.stored(constant.sort, self.readable(definition.body))
            name = syntax.identifier(definition.name) + "'"
            while name in self._constants.values():
                name += "'"
            self._constants[definition] = name
            head = f"{name} : {stored_type(constant.sort)}"
            self.declarations.append(
                f"Variable {head}." if body is None else f"Definition {head} :=\n  {body.text}."
            )
        return Code(self._constants[definition])

    def _spell(self, term: Term, names: Names, part: Callable[[Term, Names], Code]) -> Code:
        if term.op in ("var", "bound"):
            return loaded(term.sort, Code(self.variable(term.value, names)))
        if term.op == "const":
            return loaded(term.sort, self.constant(term))
        if term.op in BINDERS:
            name = f"x{len(names)}"
            return syntax.binder(term, name, part(term.args[0], (*names, name)))
        return syntax.operation(term, [part(arg, names) for arg in term.args])

    def show(self, term: Term, names: Names = ()) -> Code:
        """Each compound term is defined once, so the file grows no faster than the certificate."""
        if not term.args and term.op != "num":
            return self._spell(term, names, self.show)
        if term not in self._terms:
            body = self._spell(term, (), self.show).text
            rest = f": {value_type(term.sort)} := {body}"
            self._terms[term] = self.define("t", term.free | term.loose, rest)
        return self.cite(self._terms[term], names)

    def context(self, term: Term, holes: Iterable[Term]) -> Code:
        """The term as a function of some of its parts."""
        filled = {hole: Code(f"y{at}") for at, hole in enumerate(holes)}

        @cache
        def has_hole(part: Term) -> bool:
            return part in filled or any(map(has_hole, part.args))

        def write(part: Term, names: Names) -> Code:
            if part in filled or not has_hole(part):
                return filled.get(part) or self.show(part, names)
            code = self._spell(part, names, write)
            self._count(len(code.text))
            return code

        binders = " ".join([f"({name} : {value_type(x.sort)})" for x, name in filled.items()])
        return Code(f"fun {binders} => {write(term, ()).text}", syntax.BINDER)

    def readable(self, term: Term, names: Names = (), powers: bool = False) -> Code:
        """A closed term in full, with its own names. With `powers`, x^2 is Coq's own x ^ 2."""
        self._count(_PART_CHARACTERS)
        if term.op in BINDERS:
            name = syntax.identifier(term.value[0])
            while name in names or name in syntax.RESERVED:
                name += "_"
            return syntax.binder(term, name, self.readable(term.args[0], (*names, name), powers))
        if powers and term.op == "pow" and is_literal(term.args[1]):
            base = self.readable(term.args[0], names, powers)
            return Code(f"{base.at(syntax.APPLICATION)} ^ {term.args[1].value}", 30)
        if term.op == "add" and len(term.args) > 1:  # Coq's a - b is a + - b by definition
            total = self.readable(term.args[0], names, powers).at(50)
            for arg in term.args[1:]:
                sign, size = ("-", arg.args[0]) if arg.op == "neg" else ("+", arg)
                total += f" {sign} {self.readable(size, names, powers).at(49)}"
            return Code(total, 50)
        if term.op == "app" and (head := term.args[0]).op in ("const", "bound"):
            function = (
                self.constant(head) if head.op == "const" else Code(names[-1 - head.value[0]])
            )
            args = [self.readable(arg, names, powers) for arg in term.args[1:]]
            return loaded(term.sort, syntax.applied(head.sort, function, args))
        return self._spell(term, names, lambda part, _: self.readable(part, names, powers))


def is_literal(exponent: Term) -> bool:
    value = exponent.value
    return exponent.op == "num" and value.q == 1 and 0 <= value <= MAX_LITERAL_EXPONENT


def has_literal_power(term: Term) -> bool:
    return any(part.op == "pow" and is_literal(part.args[1]) for part in subterms(term))


class Schema:
    """A lemma about unknown parts, for one of Coq's tactics. Each shape is proved once."""

    def __init__(self, document: Document, is_open: Callable[[Term], bool]) -> None:
        self._document, self._is_open = document, is_open
        self.unknowns: dict[Term, str] = {}
        self._premises: list[tuple[str, object]] = []

    def show(self, term: Term) -> Code:
        if self._is_open(term):
            return syntax.operation(term, [self.show(arg) for arg in term.args])
        return Code(self.unknowns.setdefault(term, f"a{len(self.unknowns)}"))

    def premise(self, statement: str, proof: object) -> str:
        self._premises.append((statement, proof))
        return f"p{len(self._premises) - 1}"

    def conclude(self, statement: str, tactic: str) -> Code:
        document = self._document
        binders = [f"({name} : {value_type(term.sort)}) " for term, name in self.unknowns.items()]
        binders += [f"(p{at} : {text}) " for at, (text, _) in enumerate(self._premises)]
        text = f"{''.join(binders)}: {statement}.\nProof. {tactic}. Qed"
        lemma = document.once("l", text, "Lemma")
        proofs = [proof for _, proof in self._premises]
        return call(lemma, *map(document.show, self.unknowns), *proofs)
