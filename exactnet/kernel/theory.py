"""Replay: the one way from plain data to an accepted statement.

A proof is `{"terms": [...], "steps": [...]}`. A term is `[op, value, *args]` and a step is
`[rule, *arguments]`; terms and steps refer to earlier ones by position. The last step concludes.
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from flint import fmpq, fmpz

from . import arithmetic, rules
from .definedness import obligation
from .errors import Refusal
from .normal import conjuncts, normal
from .rules import Theorem
from .sorts import BASE_SORTS, BOOL, Arrow, Sort, Structure
from .terms import BINDERS, Constant, Term, make
from .work import STEPS_PER_ENTRY, Budget

# What each rule takes: T a term, S an earlier step, N an integer, [x] a list, (x, y) a tuple.
_ROUNDS = [[("T", "T", "S")]]
RULES: dict[str, tuple[Callable[..., Theorem], tuple[Any, ...]]] = {
    "assume": (rules.assume, ("T",)),
    "discharge": (rules.discharge, ("T", "S")),
    "propagate": (rules.propagate, ("T", ["S"])),
    "congruence": (rules.congruence, ("T", _ROUNDS)),
    "rewrite": (rules.rewrite, ("S", _ROUNDS)),
    "generalize": (rules.generalize, ("T", "S")),
    "specialize": (rules.specialize, ("S", ["T"])),
    "extensionality": (rules.extensionality, ("T", "T", "T", "S")),
    "choice": (rules.choice, ("T",)),
    "unfold": (rules.unfold, ("T", ["T"])),
    "contradict": (arithmetic.contradict, ([("T", ["S"])], ["S"])),
    "square": (arithmetic.square, ("T",)),
    "trichotomy": (arithmetic.trichotomy, ("T",)),
    "enclose": (arithmetic.enclose, ("T", "N")),
}


class Assumption(NamedTuple):
    name: str
    kind: str  # "rule" or "axiom" if built in; else "user" or "geometry"


class Theory:
    """Accepted statements, each with the assumptions beneath it."""

    def __init__(self) -> None:
        self._accepted: dict[Term, frozenset[Assumption]] = {}
        self._budget = Budget()

    def __contains__(self, statement: Term) -> bool:
        return normal(statement) in self._accepted

    def assume(self, statement: Term, assumption: Assumption) -> None:
        self._budget.steps += STEPS_PER_ENTRY
        self._accepted.setdefault(self._budget.run(_closed, statement), frozenset([assumption]))

    def prove(self, statement: Term, proof: Any) -> frozenset[Assumption]:
        """Accept a statement if `proof` shows it, and its side conditions, from accepted ones."""
        self._budget.steps += STEPS_PER_ENTRY * sum(map(len, _tables(proof)))
        return self._budget.run(self._prove, statement, proof)

    def _prove(self, statement: Term, proof: Any) -> frozenset[Assumption]:
        key, theorem = _closed(statement), replay(proof)
        if not set(conjuncts(obligation(statement))) <= set(conjuncts(theorem.conclusion)):
            raise Refusal("the proof does not conclude the statement and its side conditions")
        if not theorem.hypotheses <= self._accepted.keys():
            raise Refusal("the proof assumes something that is neither an axiom nor a result")
        beneath = frozenset().union(*[self._accepted[used] for used in theorem.hypotheses])
        self._accepted.setdefault(key, beneath)
        return beneath


def _closed(statement: Term) -> Term:
    if statement.sort != BOOL or statement.free or statement.loose:
        raise Refusal("a statement must be a formula without free variables")
    return normal(statement)


def _tables(proof: Any) -> tuple[list[Any], list[Any]]:
    match proof:
        case {"terms": list(table), "steps": list(lines)} if lines:
            return table, lines
    raise Refusal("a proof needs a list of terms and at least one step")


def replay(proof: Any) -> Theorem:
    table, lines = _tables(proof)
    terms = read_terms(table)
    steps: list[Theorem] = []

    def read(kind: Any, data: Any) -> Any:
        if kind in ("T", "S"):
            return _earlier(terms if kind == "T" else steps, data)
        if kind == "N" and type(data) is int:
            return data
        if isinstance(kind, list) and isinstance(data, list):
            return [read(kind[0], item) for item in data]
        if isinstance(kind, tuple) and isinstance(data, list) and len(data) == len(kind):
            return [read(*pair) for pair in zip(kind, data, strict=True)]
        raise Refusal("its arguments are malformed")

    for line in lines:
        try:
            match line:
                case [str(name), *arguments] if name in RULES:
                    steps.append(RULES[name][0](*read(RULES[name][1], arguments)))
                case _:
                    raise Refusal("it names no rule")
        except Refusal as refusal:
            raise Refusal(f"step {len(steps)}: {refusal}") from None
    return steps[-1]


def _earlier(items: list[Any], position: Any) -> Any:
    if type(position) is not int or not 0 <= position < len(items):
        raise Refusal("a reference is not to an earlier entry")
    return items[position]


def read_terms(table: list[Any]) -> list[Term]:
    terms: list[Term] = []
    for line in table:
        match line:
            case [str(op), value, *positions]:
                args = [_earlier(terms, position) for position in positions]
                terms.append(make(op, args, _read_value(op, value, terms)))
            case _:
                raise Refusal(f"term {len(terms)} is malformed")
    return terms


def _read_value(op: str, data: Any, terms: list[Term]) -> Any:
    match op, data:
        case "num", str() if found := re.fullmatch(r"(-?[0-9]+)(?:/([1-9][0-9]*))?", data):
            return fmpq(fmpz(found[1]), fmpz(found[2] or "1"))
        case _, [str(name), sort] if op == "var" or op in BINDERS:
            return name, _read_sort(sort)
        case "bound", [int(index), sort]:
            return int(index), _read_sort(sort)
        case "record", _:
            return _read_sort(data)
        case "field", int():
            return int(data)
        case "const", [str(name), list(sorts), result, body, measure, requires, list(families)]:
            parts = [
                None if at is None else _earlier(terms, at) for at in (body, measure, requires)
            ]
            if not all(isinstance(row, list) and set(map(type, row)) == {int} for row in families):
                raise Refusal(f"the families of {name} are malformed")
            signature = tuple(map(_read_sort, sorts)), _read_sort(result)
            return Constant(name, *signature, *parts, families=tuple(map(tuple, families)))  # type: ignore[misc, arg-type]
        case _, None if op != "num":
            return None
    raise Refusal(f"term {len(terms)} has a malformed value")


def _read_sort(data: Any) -> Sort:
    match data:
        case str() if data in BASE_SORTS:
            return data
        case ["->", argument, result]:
            return Arrow(_read_sort(argument), _read_sort(result))
        case ["structure", str(name), dict(fields)]:
            return Structure(name, tuple((key, _read_sort(sort)) for key, sort in fields.items()))
    raise Refusal("a sort is malformed")
