"""From text to syntax trees, with errors that name the place."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple, cast

from lark import Lark, Token, UnexpectedCharacters, UnexpectedToken

from ..kernel.errors import Error, LimitError
from .entries import Place

MAX_BRACKETS = 100
MAX_CHARACTERS = 1_000_000  # in one claim, statement or step


class Syntax:
    """A rule of the grammar, with its parts: trees, tokens, and None for an absent option."""

    __slots__ = ("data", "children")

    def __init__(self, data: str, children: list[Any]) -> None:
        self.data, self.children = data, children


_STARTS = [
    *("phrase", "definition", "abbreviation", "alias", "theorem"),
    *("step", "induction", "reasons"),
]
_LOOKALIKES = {
    "-": "−–‐‑",
    "*": "·×⋅∗∙",
    "/": "÷∕⁄",
    "'": "′’",
    "^": "ˆ",
    "≤": "⩽≦",
    "≥": "⩾≧",
    "∈": "∊",
    "∘": "◦",
    "⇒": "⟹",
    "⇔": "⟺",
    "->": "→↦",
    "": "\ufeff\u200b\u2060",  # not the soft hyphen, which some PDFs give for a minus sign
}
_PLAIN = {sign: plain for plain, signs in _LOOKALIKES.items() for sign in signs}
QUOTED = r'"(?:\\.|[^"\\])*"|“[^”]*”'
_PROSE = re.compile(rf"{QUOTED}|#[^\n]*")
# Editors differ on whether these end a line, or turn its text around.
_UNSEEN = re.compile("[\v\f\x85\u2028\u2029\u202d\u202e\u2066-\u2068]")
_OPERAND = {"NAME", "NUMBER", "COEFFICIENT", "OPEN"}
_CLOSERS = {"RPAR": "')'", "RSQB": "']'", "THEN": "'then'", "ELSE": "'else'", "COLON": "':'"}


class Source(NamedTuple):
    """Where text came from: a file, or an argument such as the claim."""

    name: str
    is_file: bool = True

    def place(self, at: Syntax | Token) -> Place:
        while isinstance(at, Syntax):
            at = next((child for child in at.children if child is not None), Token("", ""))
        return Place(self.name, at.line or 1, at.column or 1)

    def where(self, at: Syntax | Token | Place) -> str:
        place = at if isinstance(at, Place) else self.place(at)
        if self.is_file:
            return str(place)
        line = f"line {place.line}, " if place.line > 1 else ""
        return f"{self.name}, {line}column {place.column}"

    def error(self, at: Syntax | Token | Place, cause: str, kind: type[Error] = Error) -> Error:
        return kind(f"{self.where(at)}: {cause}")


def clean(text: str) -> str:
    """Plain spellings for what word processors and PDFs produce. Quoted text is left alone."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    for prose in _PROSE.finditer(text) if _UNSEEN.search(text) else ():
        if prose[0][0] == "#" and (found := _UNSEEN.search(prose[0].rstrip())):
            line, sign = text.count("\n", 0, prose.start()) + 1, f"U+{ord(found[0]):04X}"
            raise Error(f"line {line}: a comment holds {sign}, which can make it look like code")
    if text.isascii():
        return text
    return re.sub(rf"({_PROSE.pattern})|[^\0-\x7f]", lambda at: at[1] or _plain(at[0]), text)


def _plain(sign: str) -> str:
    if sign in _PLAIN:
        return _PLAIN[sign]
    # Superscripts and fractions are not variants of the plain signs: 2² is not 22.
    style = unicodedata.decomposition(sign).partition(" ")[0]
    is_variant = style in ("<font>", "<wide>", "<noBreak>", "<sub>") or (
        style != "<super>" and (sign.isalpha() or sign.isspace())
    )
    if sign in "ℝℤℕ₊₋₌₍₎" or not is_variant:
        return sign
    return ("_" if style == "<sub>" and sign.isalpha() else "") + unicodedata.normalize(
        "NFKC", sign
    )


def masked(text: str) -> str:
    """The text with comments and the insides of quotes blanked, every position kept."""

    def blank(found: re.Match[str]) -> str:
        spaces = re.sub(r"[^\n]", " ", found[0]) if "\n" in found[0] else " " * len(found[0])
        return spaces if found[0][0] == "#" else f'"{spaces[1:]}'

    return _PROSE.sub(blank, text)


@cache
def _parser() -> Lark:
    # Building the tables takes longer than a simple proof, so they are kept with the bytecode.
    folder = Path(__file__).parent
    grammar = (folder / "grammar.lark").read_text(encoding="utf-8")
    with suppress(OSError):
        (folder / "__pycache__").mkdir(exist_ok=True)
    tables = str(folder / "__pycache__" / "grammar.tables")
    return Lark(
        grammar, parser="lalr", lexer="basic", start=_STARTS, tree_class=Syntax, cache=tables
    )


def parse(text: str, start: str, source: Source, line: int = 1) -> Syntax:
    """The tree of cleaned text whose first line has the given number."""
    here = Place(source.name, line)
    if len(text) > MAX_CHARACTERS:
        raise source.error(here, f"the text is over {MAX_CHARACTERS:,} characters long", LimitError)
    steps = (1 if sign in "([" else -1 for sign in re.findall(r"[][()]", masked(text)))
    if max(accumulate(steps), default=0) > MAX_BRACKETS:
        raise source.error(here, f"brackets are nested more than {MAX_BRACKETS} deep", LimitError)
    try:
        return cast(Syntax, _parser().parse("\n" * (line - 1) + text, start))
    except UnexpectedCharacters as error:
        place = Place(source.name, error.line, error.column)
        raise source.error(place, _stray(error.char)) from None
    except UnexpectedToken as error:
        token = error.token
        at_end = token.type == "$END"
        place = source.place(token)
        if at_end:
            place = Place(source.name, token.end_line or line, token.end_column or 1)
        raise source.error(place, _unexpected(token, error.accepts or set())) from None


def _stray(sign: str) -> str:
    advice = {
        "|": "; write abs(x) or norm(x), and `or` between formulas",
        "&": "; write `and`",
        "%": "; the remainder of a by b is a - b*floor(a/b)",
        "{": "; group with round brackets",
        ";": "; separate hypotheses with commas",
        "@": "; write compose(g, f)",
        "\\": "; LaTeX commands are not part of the language",
        '"': "; the quote is not closed",
    }
    return f"unexpected character {sign!r}{advice.get(sign, '')}"


def _unexpected(token: Token, accepted: set[str]) -> str:
    at_end = token.type == "$END"
    found = "the text ends too early" if at_end else f"unexpected {str(token)[:40]!r}"
    closers = [text for name, text in _CLOSERS.items() if name in accepted]
    if "SHOW" in accepted and (at_end or "PLUS" not in accepted):
        return f"{found}; expected 'given', 'show' or 'refute'"
    if "NUMBER" in accepted:
        reserved = f" ({token} is a reserved word)" if token.isalpha() else ""
        return f"{found}; expected an expression{reserved}"
    if token.type in _OPERAND and "TIMES" in accepted:
        return f"{found}; an operator such as '*', or a comma, is missing before it"
    if token == "in" or token == "∈" or "TIMES" not in accepted and token.type in ("AND", "OR"):
        return f"{found}; a declaration stands alone between commas, as in `n in Int, n >= 1`"
    if accepted == {"NAME", "OPEN"}:
        return f"{found}; expected a sort, as in `x in Real, 0 <= x <= 1`"
    if "COLON" in accepted and len(closers) == 1:
        return f"{found}; expected ':', as in `forall x, y in Real, x < y: ...`"
    if closers:
        return f"{found}; expected {' or '.join(closers)}"
    return f"{found}; expected a name" if "NAME" in accepted else found


def is_name(text: str) -> bool:
    """Whether the text is one name, and no reserved word."""
    try:
        return name_of(parts(parse(text, "phrase", Source("")).children[0])[0]) == text
    except (Error, IndexError):
        return False


def walk(tree: Syntax) -> Iterator[Syntax]:
    pending = [tree]
    while pending:
        yield (tree := pending.pop())
        pending += [child for child in tree.children if isinstance(child, Syntax)]


def parts(items: Syntax | None) -> list[Syntax]:
    return [] if items is None else items.children


def bare(tree: Syntax) -> Syntax:
    """The tree without the brackets around it."""
    while tree.data == "group" and len(tree.children[1].children) == 1:
        tree = tree.children[1].children[0]
    return tree


def name_of(tree: Syntax) -> str | None:
    return str(tree.children[0]) if tree.data == "name" else None


def head_of(tree: Syntax) -> str | None:
    """The name that the tree is a call of."""
    return name_of(tree.children[0]) if tree.data == "call" else None


def unquoted(text: str) -> str:
    return " ".join(text[1:-1].replace('\\"', '"').split())


def nearest(name: str, names: Iterable[str]) -> str:
    """A suggestion to end a message with, if some names are close."""
    from difflib import get_close_matches

    by_case = {known.lower(): known for known in sorted(names)}
    close = [by_case[known] for known in get_close_matches(name[:100].lower(), by_case, cutoff=0.7)]
    return f"; did you mean {' or '.join(close)}?" if close else ""
