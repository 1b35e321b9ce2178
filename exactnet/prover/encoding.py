"""Theorems and terms as the plain data that the kernel's `replay` and `read_terms` read."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from ..kernel.rules import Theorem
from ..kernel.sorts import Arrow, Sort, Structure
from ..kernel.terms import BINDERS, Term

Item = TypeVar("Item")


def bottom_up(
    root: Item, parts: Callable[[Item], Iterable[Item]], done: dict[Item, Any]
) -> Iterator[Item]:
    """Each item not in `done`, after its parts; the caller enters it there. Proofs can be deep."""
    pending = [] if root in done else [(root, iter(parts(root)))]
    while pending:
        for part in pending[-1][1]:
            if part not in done:
                pending.append((part, iter(parts(part))))
                break
        else:
            yield pending.pop()[0]


def term_parts(term: Term) -> Iterable[Term]:
    """The arguments of a term, or what defines a constant."""
    if term.op != "const":
        return term.args
    constant = term.value
    return [x for x in (constant.body, constant.measure, constant.requires) if x is not None]


def encode(theorem: Theorem) -> dict[str, list[Any]]:
    terms = _Terms()
    steps: list[Any] = []
    positions: dict[Theorem, int] = {}
    written: dict[str, int] = {}  # the search often derives one step several times

    def write(argument: Any) -> Any:
        if isinstance(argument, Term):
            return terms.add(argument)
        if isinstance(argument, Theorem):
            return positions[argument]
        return argument if isinstance(argument, str | int) else [write(x) for x in argument]

    for step in bottom_up(theorem, premises, positions):
        line = write(step.step)
        positions[step] = written.setdefault(repr(line), len(steps))
        if positions[step] == len(steps):
            steps.append(line)
    return {"terms": terms.table, "steps": steps}


def encode_term(term: Term) -> list[Any]:
    """A table whose last entry is the term."""
    terms = _Terms()
    terms.add(term)
    return terms.table


def premises(theorem: Theorem) -> Iterator[Theorem]:
    return _premises(theorem.step[1:])


def _premises(arguments: Iterable[Any]) -> Iterator[Theorem]:
    for argument in arguments:
        if isinstance(argument, Theorem):
            yield argument
        elif not isinstance(argument, Term | int):
            yield from _premises(argument)


class _Terms:
    def __init__(self) -> None:
        self.table: list[Any] = []
        self._positions: dict[Term, int] = {}

    def add(self, root: Term) -> int:
        positions = self._positions
        if root not in positions:
            for term in bottom_up(root, term_parts, positions):
                positions[term] = len(self.table)
                self.table.append([term.op, self._value(term), *[positions[x] for x in term.args]])
        return positions[root]

    def _value(self, term: Term) -> Any:
        op, value = term.op, term.value
        if value is None or op == "field":
            return value
        if op == "num":
            return str(value)
        if op in ("var", "bound", *BINDERS):
            return [value[0], _sort(value[1])]
        if op == "record":
            return _sort(value)
        parts = value.body, value.measure, value.requires
        return [
            value.name,
            [_sort(sort) for sort in value.parameters],
            _sort(value.result),
            *[None if part is None else self._positions[part] for part in parts],
            [list(family) for family in value.families],
        ]


def _sort(sort: Sort) -> Any:
    if isinstance(sort, Arrow):
        return ["->", _sort(sort.argument), _sort(sort.result)]
    if isinstance(sort, Structure):
        return ["structure", sort.name, {name: _sort(field) for name, field in sort.fields}]
    return sort
