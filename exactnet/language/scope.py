"""Names and what they stand for. An entry is elaborated when its name is first used."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from ..kernel.errors import Error
from ..kernel.sorts import Sort
from ..kernel.terms import Term
from .entries import Fact, Place

VALUE, SORT, FACT = "value", "sort", "fact"  # the three spaces of names
_SPACES = {
    **dict.fromkeys(("define", "primitive", "let", "variable"), VALUE),
    **dict.fromkeys(("structure", "sort"), SORT),
    **dict.fromkeys(("rule", "axiom", "theorem"), FACT),
}


class Parameter(NamedTuple):
    name: str
    sort: Sort
    default: Term | None = None
    variadic: bool = False  # then `sort` is an item's, and the kernel sees a count and a family


class Signature(NamedTuple):
    parameters: tuple[Parameter, ...]
    nonempty: bool = False  # its `requires` refuses a count below 1


class Definition(NamedTuple):
    term: Term
    signature: Signature


# How the constants defined so far are called, for the printer.
SIGNATURES: WeakKeyDictionary[Term, Signature] = WeakKeyDictionary()


@dataclass(eq=False)
class Entry:
    """One named item of a file.

    Its value is a Definition (define, primitive), a Term (let, variable), a Sort (structure, sort)
    or a Fact (rule, axiom, theorem).
    """

    kind: str
    name: str
    place: Place
    read: Callable[[], Any] = field(repr=False)
    text: str = field(default="", repr=False)
    scope: Scope = field(init=False, repr=False)  # of an entry in a file: what stands before it
    # For an automatic fact: the names of some constants without which it cannot apply.
    needs: Callable[[], frozenset[str]] | None = field(default=None, repr=False)
    _value: Any = field(default=None, repr=False)
    _reading: bool = field(default=False, repr=False)

    @property
    def key(self) -> tuple[str, str]:
        return _SPACES[self.kind], self.name

    @property
    def is_read(self) -> bool:
        return self._value is not None

    @property
    def value(self) -> Any:
        if self._value is None:
            if self._reading:
                raise Error(f"{self.place}: {self.name} is defined in terms of itself")
            self._reading = True
            try:
                self._value = self.read()
            finally:
                self._reading = False
        return self._value


# Each entry with its position, so that the entries of a file can share one table.
Table = dict[tuple[str, str], tuple[int, Entry]]


class Scope:
    """The entries of a table that stand before `end`, and behind them those of the parent."""

    def __init__(self, parent: Scope | None, table: Table, end: int | None = None) -> None:
        self.parent, self.table, self.end = parent, table, end
        self.root: Scope = self if parent is None else parent.root
        self._automatic: list[Entry] | None = None

    def extend(
        self,
        *,
        variables: Iterable[Term] = (),
        lets: Mapping[str, Term] | None = None,
        entries: Iterable[Entry] = (),
    ) -> Scope:
        """A new scope in which these names hide earlier ones."""

        def known(kind: str, name: str, term: Term) -> Entry:
            return Entry(kind, name, Place("", 1), lambda: term)

        added = [
            *entries,
            *[known("variable", var.value[0], var) for var in variables],
            *[known("let", name, term) for name, term in (lets or {}).items()],
        ]
        return Scope(self, {entry.key: (0, entry) for entry in added})

    def _chain(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope is not None:
            yield scope
            scope = scope.parent

    def _sees(self, position: int) -> bool:
        return self.end is None or position < self.end

    def find(self, space: str, name: str) -> Entry | None:
        for scope in self._chain():
            found = scope.table.get((space, name))
            if found is not None and scope._sees(found[0]):
                return found[1]
        return None

    def later(self, space: str, name: str) -> Entry | None:
        """An entry of that name which stands too late in its file to be seen from here."""
        found = self.table.get((space, name))
        return None if found is None or self._sees(found[0]) else found[1]

    def entries(self, space: str | None = None) -> list[Entry]:
        """Outermost first, hidden ones included."""
        found = [
            entry
            for scope in reversed(list(self._chain()))
            for key, (position, entry) in scope.table.items()
            if space in (None, key[0]) and scope._sees(position)
        ]
        return list(dict.fromkeys(found))

    def names(self, space: str | None = None) -> list[str]:
        return list(dict.fromkeys(entry.name for entry in self.entries(space)))

    def constant(self, name: str) -> Term | None:
        entry = self.find(VALUE, name)
        if entry is None or not isinstance(entry.value, Definition):
            return None
        return entry.value.term

    def fact(self, name: str) -> Fact | None:
        entry = self.find(FACT, name)
        return None if entry is None else entry.value

    def facts(self, *, read_only: bool = False) -> list[Fact]:
        """All of them, or only those that have been elaborated already."""
        return [entry.value for entry in self.entries(FACT) if entry.is_read or not read_only]

    def automatic(self, present: Collection[str] | None = None) -> list[Fact]:
        """The facts marked automatic.

        Given the names of the constants that occur in a problem, facts that evidently cannot
        apply to it are left out, and stay unread.
        """
        if self._automatic is None:
            self._automatic = [entry for entry in self.entries(FACT) if entry.needs is not None]
        return [
            entry.value
            for entry in self._automatic
            if present is None or (entry.needs and all(name in present for name in entry.needs()))
        ]
