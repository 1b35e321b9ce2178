"""Cutting a file into entries, and a proof into steps, by indentation alone."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..kernel.errors import LimitError
from .entries import Place
from .syntax import Source, Syntax, masked, nearest, parse

MAX_BLOCKS = 50  # nested in a proof

ENTRIES = ("define", "primitive", "rule", "axiom", "theorem", "structure", "sort", "let", "import")
STEPS = ("let", "have", "obtain", "take", "case", "induction", "use")
_CLAUSES = (
    *("source", "note", "given", "show", "refute", "automatic", "by"),
    *("requires", "decreasing", "then", "else"),
)
_LINE = re.compile(r"^([^\S\n]*)(?=\S)([\w']*)", re.MULTILINE)


class Piece(NamedTuple):
    """An entry or a step: whole lines, of which the first starts with the keyword."""

    keyword: str
    text: str
    mask: str  # the text without its comments and quoted words
    place: Place

    @property
    def name(self) -> str:
        found = re.match(r"\s*\w+\s+([\w']+)", self.mask)
        return found[1] if found else ""

    def parse(self, start: str, instead: str = "") -> Syntax:
        """The tree of what follows the keyword."""
        text = self.text.replace(self.keyword, instead.ljust(len(self.keyword)), 1)
        if start == "definition":
            text = _mark_body(text, self.mask)
        return parse(text, start, Source(self.place.file), self.place.line)

    def cut(self, starts: list[re.Match[str]]) -> Iterator[Piece]:
        line, previous = self.place.line, 0
        ends = [*[start.start() for start in starts[1:]], len(self.text)]
        for start, end in zip(starts, ends, strict=False):
            line += self.text.count("\n", previous, start.start())
            previous = start.start()
            place = Place(self.place.file, line, len(start[1]) + 1)
            yield Piece(start[2], self.text[previous:end], self.mask[previous:end], place)


class Outline(NamedTuple):
    step: Piece
    block: list[Outline]


def _mark_body(text: str, mask: str) -> str:
    """Tell the `=` before a definition's body, the first outside brackets, from an equation."""
    depth = 0
    for found in re.finditer(r"[][()]|[<>=!]=|:?=", mask):
        depth += (found[0] in "([") - (found[0] in ")]")
        if found[0] in ("=", ":=") and depth == 0:
            return text[: found.start()] + "≔".ljust(len(found[0])) + text[found.end() :]
    return text


def _indent(spaces: str) -> int:
    return len(spaces.expandtabs())


def entries(text: str, file: str) -> list[Piece]:
    whole = Piece("", text, masked(text), Place(file, 1))
    lines = list(_LINE.finditer(whole.mask))
    margin = _indent(lines[0][1]) if lines else 0
    starts = [
        line
        for line in lines
        if line is lines[0] or (_indent(line[1]) <= margin and line[2] not in ("", *_CLAUSES))
    ]
    pieces = list(whole.cut(starts))
    for piece in pieces:
        if piece.keyword not in ENTRIES:
            advice = nearest(piece.keyword, ENTRIES) or "; indent a line that continues an entry"
            if piece.keyword in ("lemma", "proposition", "corollary"):
                advice = "; write `theorem`"
            cause = "an entry starts with theorem, define, let, axiom, structure, sort or import"
            raise Source(file).error(piece.place, cause + advice)
    return pieces


def proof(theorem: Piece) -> tuple[Piece, list[Piece]]:
    """A theorem's statement, and its steps in order."""
    shown = re.search(r"(?<![\w'])(show|refute)(?![\w'])", theorem.mask)
    starts = []
    previous = shown.end() if shown else len(theorem.mask)
    for line in _LINE.finditer(theorem.mask, previous):
        if line[2] in STEPS and not theorem.mask[previous : line.start()].rstrip().endswith(","):
            starts.append(line)
        previous = line.start()
    end = starts[0].start() if starts else len(theorem.text)
    header = theorem._replace(text=theorem.text[:end], mask=theorem.mask[:end])
    return header, list(theorem.cut(starts))


def outline(steps: list[Piece]) -> list[Outline]:
    top: list[Outline] = []
    blocks: list[tuple[int, list[Outline]]] = []
    for step in steps:
        source = Source(step.place.file)
        indent = _indent(step.mask[: step.place.column - 1])
        if not blocks or indent > blocks[-1][0]:
            blocks.append((indent, blocks[-1][1][-1].block if blocks else top))
        while len(blocks) > 1 and indent < blocks[-1][0]:
            blocks.pop()
        if indent != blocks[-1][0]:
            raise source.error(step.place, "this step is not in line with any step above it")
        if len(blocks) > MAX_BLOCKS:
            raise source.error(step.place, f"steps are nested over {MAX_BLOCKS} deep", LimitError)
        blocks[-1][1].append(Outline(step, []))
    return top
