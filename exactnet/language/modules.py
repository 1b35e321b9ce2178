"""Proof files: their entries and imports, the prelude and the standard library."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

from ..files import read_text
from ..kernel.errors import Error, LimitError
from . import layout
from .definitions import read_definition, read_structure
from .entries import Fact
from .expressions import Elaborator
from .layout import Piece
from .scope import FACT, Entry, Scope, Table
from .syntax import QUOTED, Source, clean
from .theorems import needed_names, read_fact

MAX_IMPORT_DEPTH = 100

_PACKAGE = Path(__file__).resolve().parent.parent
PROOFS = _PACKAGE / "proofs" if (_PACKAGE / "proofs").is_dir() else _PACKAGE.parent / "proofs"
LIBRARY = PROOFS / "library"


@dataclass(eq=False)
class Module:
    name: str  # the path, as messages give it
    text: str = field(repr=False)
    scope: Scope = field(repr=False)  # what is in scope after the last entry
    entries: list[Entry] = field(default_factory=list, repr=False)  # its own, in order
    imports: list[Module] = field(default_factory=list, repr=False)

    @property
    def facts(self) -> list[Fact]:
        return [entry.value for entry in self.entries if entry.key[0] == FACT]


def _read(piece: Piece, scope: Scope) -> Any:
    reader = Elaborator(scope, Source(piece.place.file))
    match piece.keyword:
        case "define" | "primitive":
            return read_definition(reader, piece.parse("definition"), piece.keyword == "primitive")
        case "structure":
            return read_structure(reader, piece.parse("definition"))
        case "sort":
            return reader.sort(piece.parse("alias").children[1])
        case "let":
            return reader.abbreviation(piece.parse("abbreviation"))
    return read_fact(piece, scope)


def _entry(piece: Piece, scope: Scope) -> Entry:
    if not piece.name:
        raise Error(f"{piece.place}: a name is missing after `{piece.keyword}`")
    if piece.keyword in ("primitive", "rule") and scope.parent is not None:
        raise Error(f"{piece.place}: only the prelude has a {piece.keyword}; use define or axiom")
    entry = Entry(piece.keyword, piece.name, piece.place, partial(_read, piece, scope), piece.text)
    entry.scope = scope
    if entry.key[0] == FACT and re.search(r"\bautomatic\b", piece.mask):
        entry.needs = cache(partial(needed_names, piece, scope))
    return entry


def _add(table: Table, position: int, entry: Entry, piece: Piece) -> None:
    earlier = table.setdefault(entry.key, (position, entry))[1]
    if earlier is not entry:
        again = "" if entry.place == piece.place else f", and again at {entry.place}"
        raise Error(f"{piece.place}: {entry.name} is already defined at {earlier.place}{again}")


@cache
def prelude() -> Scope:
    """The built-in primitives, rules, axioms and definitions, whose order does not matter."""
    scope = Scope(None, {})
    for path in sorted((_PACKAGE / "kernel" / "prelude").glob("*.proof")):
        for piece in layout.entries(clean(read_text(path)), f"prelude/{path.name}"):
            _add(scope.table, 0, _entry(piece, scope), piece)
    return scope


@cache
def library() -> tuple[Module, ...]:
    loader = _Loader()
    return tuple(loader.file(path) for path in sorted(LIBRARY.glob("*.proof")))


@cache
def standard() -> Scope:
    """The prelude and the standard library, without the library's own abbreviations."""
    entries: dict[tuple[str, str], Entry] = {}
    for module in library():
        for entry in module.entries:
            if entry.kind != "let" and entries.setdefault(entry.key, entry) is not entry:
                # Both stay usable by the search, and through an import; the name means the first.
                entries[entry.key[0], f"{module.name}:{entry.name}"] = entry
    return Scope(prelude(), {key: (0, entry) for key, entry in entries.items()})


# A file that has not changed keeps its entries, so that each has one Fact however it is reached.
_modules: dict[Path, Module] = {}


class _Loader:
    def __init__(self) -> None:
        self.open: list[Path] = []
        self.fresh: dict[Path, Module] = {}

    def file(self, path: Path) -> Module:
        real = path.resolve()
        if real not in self.fresh:
            text = clean(read_text(path))
            self.open.append(real)
            module = _modules.get(real)
            if module is None or module.text != text or not self._current(module, real):
                base = prelude() if real.parent == LIBRARY else standard()
                module = self.source(text, str(path), base, path.parent)
            self.fresh[real] = _modules[real] = module
            self.open.pop()
        return self.fresh[real]

    def _current(self, module: Module, path: Path) -> bool:
        if not module.imports:
            return True
        pieces = [p for p in layout.entries(module.text, module.name) if p.keyword == "import"]
        return [self._imported(piece, path.parent) for piece in pieces] == module.imports

    def source(self, text: str, name: str, base: Scope, folder: Path | None) -> Module:
        table: Table = {}
        module = Module(name, text, Scope(base, table))
        for position, piece in enumerate(layout.entries(text, name)):
            if piece.keyword == "import":
                module.imports.append(self._imported(piece, folder))
                added = [entry for _, entry in module.imports[-1].scope.table.values()]
            else:
                added = [_entry(piece, Scope(base, table, position))]
                module.entries += added
            for entry in added:
                _add(table, position, entry, piece)
        return module

    def _imported(self, piece: Piece, folder: Path | None) -> Module:
        if folder is None:
            raise Error(f"{piece.place}: this text cannot import files")
        found = re.match(rf"\s*import\s*({QUOTED})", piece.text)
        if found is None or piece.mask[found.end() :].strip() or not found[1].isprintable():
            raise Error(f'{piece.place}: expected one path in quotes, as in import "lemmas.proof"')
        written = found[1][1:-1].replace("\\", "/")
        path = Path(os.path.normpath(folder / written))
        candidates = [path, path.parent / f"{path.name}.proof"]
        path = next(filter(os.path.isfile, candidates), path)
        if not os.path.isfile(path):
            raise Error(f"{piece.place}: cannot import {written}: there is no file {path}")
        if path.resolve() in self.open:
            cycle = [*self.open[self.open.index(path.resolve()) :], path]
            names = " -> ".join(file.name for file in cycle)
            raise Error(f"{piece.place}: the imports are circular: {names}")
        if len(self.open) >= MAX_IMPORT_DEPTH:
            raise LimitError(f"{piece.place}: imports are nested over {MAX_IMPORT_DEPTH} deep")
        return self.file(path)


def _finished(module: Module, lazy: bool) -> Module:
    if not lazy:
        for _, entry in module.scope.table.values():
            _ = entry.value
    return module


def read_file(path: str | os.PathLike[str], *, lazy: bool = False) -> Module:
    """A file's entries. If `lazy`, a mistake in one is raised only when its value is asked for."""
    return _finished(_Loader().file(Path(path)), lazy)


def read_source(
    text: str,
    name: str = "<text>",
    scope: Scope | None = None,
    *,
    lazy: bool = False,
    imports: bool = True,
) -> Module:
    """Like `read_file`, on top of `scope`. Imports are relative to the folder of `name`."""
    base = standard() if scope is None else scope
    folder = Path(name).parent if imports else None
    return _finished(_Loader().source(clean(text), name, base, folder), lazy)
