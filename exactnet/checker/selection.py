"""From paths, names and source labels to the entries that they mean."""

import os
import re
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from ..kernel.errors import Error
from ..language import PROOFS, Entry, Module, Place, read_file
from .results import Finding, Result


def select(words: Sequence[str]) -> tuple[list[Entry], list[Result]]:
    """The entries, and an error for each file that cannot be cut into entries.

    Names pick from the paths' entries. Without a path, they pick from the bundled suite.
    """
    paths = [word for word in words if _is_path(word)]
    names = [word for word in words if word not in paths]
    modules: list[Module] = []
    unreadable = []
    for file in [file for path in paths or [str(PROOFS)] for file in _files(Path(path))]:
        try:
            modules.append(read_file(file, lazy=True))
        except Error as error:
            unreadable.append(Result(file.name, Place(str(file), 1), Finding("error", str(error))))
    entries = list(dict.fromkeys(entry for module in modules for entry in module.entries))
    if not names:
        if not entries and not unreadable:
            raise Error(f"there is nothing to check in {', '.join(paths)}")
        return entries, unreadable
    picked = [entry for name in names for entry in _named(name, entries, unreadable)]
    return list(dict.fromkeys(picked)), []


def is_bundled(entry: Entry) -> bool:
    return Path(os.path.abspath(entry.place.file)).is_relative_to(PROOFS)


def _is_path(word: str) -> bool:
    return os.path.exists(word) or word.endswith(".proof") or "/" in word or os.sep in word


def _files(path: Path) -> list[Path]:
    if not os.path.isdir(path):
        return [path]
    files = [file.relative_to(path) for file in path.rglob("*.proof")]
    visible = [file for file in files if not any(part.startswith(".") for part in file.parts)]
    return [path / file for file in sorted(visible)]


def _named(name: str, entries: list[Entry], unreadable: list[Result]) -> list[Entry]:
    found = [entry for entry in entries if entry.name == name]
    found = found or [entry for entry in entries if _has_label(entry, name)]
    if found:
        return found
    near = get_close_matches(name, [entry.name for entry in entries], 3)
    advice = f"; did you mean {' or '.join(near)}?" if near else ""
    causes = "".join(f"\n{result.finding.message}" for result in unreadable)
    raise Error(f"there is no file, theorem or source label {name!r}{advice}{causes}")


def _has_label(entry: Entry, label: str) -> bool:
    """`Proposition 1` means `Proposition 1(5)` too, but not `Proposition 16`."""
    words = r"\s*".join(map(re.escape, label.split()))
    pattern = rf"""\bsource\s*["“]\s*{words}(?!(?<=\w)\w)"""
    return bool(words) and re.search(pattern, entry.text, re.IGNORECASE) is not None
