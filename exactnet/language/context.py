"""What elaboration keeps track of: names in scope, inferred sorts, and the place for errors."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from lark import Token

from ..kernel.definedness import call_body
from ..kernel.errors import Error, LimitError, Refusal
from ..kernel.sorts import BASE_SORTS, BOOL, INT, LAYER, NET, REAL, VEC, Arrow, Sort, arrow, fits
from ..kernel.terms import MAX_NESTING, Term, apply, node, variable
from .families import close, placeholder
from .scope import SORT, VALUE, Definition, Scope
from .syntax import Source, Syntax, bare, name_of, nearest, parts

MAX_PARTS = 500_000  # of an entry, and of a term with its abbreviations written out
MAX_SORT_PARTS = 1_000

SORTS: dict[str, Sort] = {**{name: name for name in BASE_SORTS}, "ℝ": REAL, "ℤ": INT}
_NOUNS: dict[Sort, str] = {
    BOOL: "a formula",
    INT: "an integer",
    REAL: "a number",
    VEC: "a vector",
    LAYER: "a layer",
    NET: "a network",
}
_PLACED = re.compile(r":\d+:\d+: |column \d+: ")
NUMBERS = Arrow(INT, REAL)


def noun(sort: Sort) -> str:
    return _NOUNS.get(sort, f"a function {sort}" if isinstance(sort, Arrow) else f"a {sort}")


class Declared(NamedTuple):
    """`name[indices] in item = default`."""

    name: Token
    item: Sort
    indices: Sequence[Syntax] = ()
    default: Syntax | None = None

    @property
    def sort(self) -> Sort:
        return arrow(*[INT] * len(self.indices), self.item)


class Context(ABC):
    def __init__(self, scope: Scope, source: Source) -> None:
        self.scope, self.source = scope, source
        self.names: ChainMap[str, Term | Definition] = ChainMap()
        self.known: tuple[Term, ...] = ()  # formulas that hold wherever the text being read counts
        self.inferred: dict[str, Sort] | None = None  # None where every name must be declared
        self.revised = False  # an inferred sort changed after its name was used
        self._depth = self._parts = 0

    @abstractmethod
    def elaborate(self, tree: Syntax, hint: Sort | None) -> Term: ...

    def error(self, at: Syntax | Token, cause: str) -> Error:
        return self.source.error(at, cause)

    def read(self, tree: Syntax, hint: Sort | None = None) -> Term:
        """The tree's term. The hint settles what the text leaves open, and is not enforced."""
        self._parts += 1
        if self._parts > MAX_PARTS:
            raise self.source.error(tree, f"the text has over {MAX_PARTS:,} parts", LimitError)
        self._depth += 1
        try:
            if self._depth > MAX_NESTING:
                raise RecursionError
            return self.elaborate(tree, hint)
        except RecursionError:
            raise self.source.error(tree, "the text is nested too deeply", LimitError) from None
        except LimitError as error:
            if not _PLACED.search(str(error)):  # the kernel's limits know no place
                raise self.source.error(tree, str(error), LimitError) from None
            raise
        except Refusal as refusal:
            raise self.error(tree, str(refusal)) from None
        finally:
            self._depth -= 1

    def term(self, tree: Syntax, sort: Sort) -> Term:
        return self.fit(self.read(tree, sort), sort, tree)

    def fit(self, term: Term, sort: Sort, tree: Syntax) -> Term:
        if fits(term.sort, sort):
            return term
        inner = bare(tree)
        if inner.data == "name" and self.infer(term, sort):
            return variable(term.value[0], sort)
        is_item = inner.data == "indexed" and term.op == "app" and len(term.args) == 2
        if is_item and self.infer(term.args[0], Arrow(INT, sort)):
            return apply(variable(term.args[0].value[0], Arrow(INT, sort)), term.args[1])
        if inner.data == "call" and isinstance(term.sort, Arrow) and not isinstance(sort, Arrow):
            self.read(inner, sort)  # with the hint, it says which arguments are missing
        converted = _converted(term, sort)
        if converted is None:
            raise self.error(tree, _mismatch(term, sort, name_of(inner)))
        return converted

    def infer(self, term: Term, sort: Sort) -> bool:
        """Give this sort to an undeclared variable that so far has only a default one."""
        if term.op != "var" or self.inferred is None or sort == REAL:
            return False
        name = term.value[0]
        current = self.inferred.get(name)
        if current == REAL or (current == NUMBERS and (sort == VEC or isinstance(sort, Arrow))):
            self.inferred[name] = sort
            self.revised |= current != sort
        return self.inferred.get(name) == sort

    @contextmanager
    def local(self, *known: Term) -> Iterator[None]:
        """Names and formulas added inside are forgotten afterwards."""
        saved = self.names, self.known
        self.names, self.known = self.names.new_child(), (*self.known, *known)
        try:
            yield
        finally:
            self.names, self.known = saved

    def introduce(self, name: str, sort: Sort) -> Term:
        self.names[str(name)] = var = placeholder(name, sort)
        return var

    def lookup(self, name: str) -> Term | Definition | None:
        if name in self.names:
            return self.names[name]
        entry = self.scope.find(VALUE, name)
        return None if entry is None else entry.value

    def builtin(self, name: str) -> Definition:
        """What notation stands for, whatever the user has named so."""
        definition: Definition = self.scope.root.table[VALUE, name][1].value
        return definition

    def call_builtin(self, name: str, *args: Term) -> Term:
        return apply(self.builtin(name).term, *args)

    def unknown(self, token: Token, what: str, space: str, others: Sequence[str]) -> Error:
        later = self.scope.later(space, token)
        if later is not None:
            where = f"{token} is not available before the end of its entry at {later.place}"
            return self.error(token, f"{where}; an entry can use only those above it")
        advice = nearest(token, [*others, *self.scope.names(space)])
        return self.error(token, f"unknown {what} {token}{advice}")

    def sort(self, tree: Syntax) -> Sort:
        sorts: list[Sort] = []
        while tree.data == "arrow":
            if len(sorts) > MAX_NESTING // 2:
                raise self.source.error(tree, "the sort is nested too deeply", LimitError)
            sorts.append(self.sort(tree.children[0]))
            tree = tree.children[1]
        name = tree.children[0]
        entry = self.scope.find(SORT, name)
        if entry is not None or name in SORTS:
            sort = arrow(*sorts, SORTS[name] if entry is None else entry.value)
            if _sort_size(sort) > MAX_SORT_PARTS:
                cause = f"written out, the sort has over {MAX_SORT_PARTS:,} parts"
                raise self.source.error(tree, cause, LimitError)
            return sort
        if name in ("ℕ", "N", "Nat"):
            raise self.error(name, f"{name} is not a sort; write `n in Int, n >= 0` or `n >= 1`")
        error = self.unknown(name, "sort", SORT, BASE_SORTS)
        raise Error(f"{error} (the built-in sorts are {', '.join(BASE_SORTS)})")

    def declarations(self, items: Sequence[Syntax]) -> list[Declared | Syntax]:
        """The items, with `x, y in Real` read as two declarations."""
        found: list[Declared | Syntax] = []
        formulas: set[str] = set()
        for item in items:
            if item.data != "declaration":
                found.append(item)
                continue
            target, sort, default = item.children
            group = [self._declared(target, self.sort(sort), default)]
            while found and not isinstance(last := found[-1], Declared):
                name = name_of(last.children[0] if last.data == "indexed" else last)
                if name is None or name in formulas or self._is_formula(name):
                    break
                group.append(self._declared(last, group[0].item, None))
                found.pop()
            formulas.update(each.name for each in group if each.item == BOOL)
            found.extend(reversed(group))
        return found

    def _is_formula(self, name: str) -> bool:
        value = self.names.get(name)
        return name in ("true", "false") or (isinstance(value, Term) and value.sort == BOOL)

    def _declared(self, target: Syntax, sort: Sort, default: Syntax | None) -> Declared:
        indices = parts(target.children[1]) if target.data == "indexed" else []
        head = target.children[0] if indices else target
        if head.data != "name":
            raise self.error(target, "only a name, or a family such as f[j], can be declared")
        return Declared(head.children[0], sort, indices, default)

    def parameters(self, items: Syntax | None) -> list[Declared]:
        found: dict[str, Declared] = {}
        for item in self.declarations(parts(items)):
            if not isinstance(item, Declared):
                raise self.error(item, "a parameter needs a sort, as in `x in Real`")
            if found.setdefault(item.name, item) is not item:
                raise self.error(item.name, f"{item.name} is declared twice")
        return list(found.values())

    def required(self, item: Declared) -> Declared:
        if item.default is not None:
            raise self.error(item.default, "only a parameter of a `define` can have a default")
        return item

    def abbreviation(self, tree: Syntax) -> Term:
        """The value of `let name(parameters) = body`."""
        _, parameters, body = tree.children
        with self.local():
            declared = map(self.required, self.parameters(parameters))
            variables = [self.introduce(item.name, item.sort) for item in declared]
            value = close("lambda", variables, self.read(body))
        if _size(value, {}) > MAX_PARTS:
            raise self.source.error(
                tree, f"written out, it has over {MAX_PARTS:,} parts", LimitError
            )
        return value


def _size(term: Term, sizes: dict[Term, int]) -> int:
    if term not in sizes:
        sizes[term] = 1 + sum([_size(arg, sizes) for arg in term.args])
    return sizes[term]


def _sort_size(sort: Sort) -> int:
    if isinstance(sort, Arrow):
        return _sort_size(sort.argument) + _sort_size(sort.result)
    return 1 if isinstance(sort, str) else 1 + sum([_sort_size(part) for _, part in sort.fields])


def _converted(term: Term, sort: Sort) -> Term | None:
    if fits(term.sort, sort):
        return term
    if (term.sort, sort) == (REAL, INT):
        return node("whole", term)
    if isinstance(term.sort, Arrow) and isinstance(sort, Arrow):
        var = placeholder("x", sort.argument)
        if fits(var.sort, term.sort.argument):
            body = _converted(call_body(term, [var]), sort.result)
            return None if body is None else close("lambda", [var], body)
    return None


def _mismatch(term: Term, sort: Sort, name: str | None) -> str:
    cause = f"expected {noun(sort)}, but {name or 'this'} is {noun(term.sort)}"
    if isinstance(term.sort, Arrow) and not isinstance(sort, Arrow):
        if term.op == "var" and term.sort.argument == INT:
            return f"{cause}; write {name}[1] for one item, or each({name}[j], j, 1, n) in a list"
        if name is not None and term.op != "var":
            return f"{cause}; give it arguments, or declare a variable with `{name} in {sort}`"
        return f"{cause}; an argument is missing"
    if sort == BOOL and term.sort in (INT, REAL):
        return f"{cause}; compare it with something, as in `... >= 0`"
    return cause
