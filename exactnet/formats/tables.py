"""Pages of tables, as Markdown or as a LaTeX document. All text is escaped."""

import re
from collections.abc import Sequence
from typing import NamedTuple

# Latin letters, Greek letters, dashes, quotation marks and a few signs: pdflatex has all of them.
_NOT_TYPESET = "[^ -~§À-ÖØ-öø-ĥĨ-ňŊ-ťŨ-žΑ-Ωα-ω–—‘’“”≤≥≠−·×]"

_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage{amsmath,amssymb,array,longtable}
\usepackage[a4paper,landscape,margin=15mm]{geometry}
\renewcommand{\arraystretch}{1.4}
\begin{document}
\small"""


class Formula(NamedTuple):
    text: str  # in the claim language
    latex: str = ""  # for math mode; without it the text is shown as typed


Cell = str | Formula


class Table(NamedTuple):
    title: str
    columns: dict[str, float]  # each heading, and its share of the page's width
    rows: Sequence[Sequence[Cell]]


class Page(NamedTuple):
    title: str
    introduction: str
    tables: Sequence[Table]


def markdown(page: Page) -> str:
    lines = [f"# {markdown_text(page.title)}", "", markdown_text(page.introduction)]
    for table in page.tables:
        lines += ["", f"## {markdown_text(table.title)}", ""]
        lines += [_markdown_row(list(table.columns)), "|---" * len(table.columns) + "|"]
        lines += map(_markdown_row, table.rows)
    return "\n".join(lines) + "\n"


def markdown_text(text: str) -> str:
    # An underscore inside a word starts no emphasis.
    return re.sub(r"[\\`*\[\]<>|&$~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", _one_line(text))


def markdown_code(text: str, *, block: bool = False) -> str:
    """Code between more backticks than it holds in a row."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    if block:
        return f"``{fence}text\n{text}\n``{fence}"
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{_one_line(text)}{padding}{fence}" if text else ""


def _markdown_row(cells: Sequence[Cell]) -> str:
    texts = [
        markdown_text(cell)
        if isinstance(cell, str)
        else markdown_code(cell.text).replace("|", r"\|")
        for cell in cells
    ]
    return f"| {' | '.join(texts)} |"


def _one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def latex(page: Page) -> str:
    lines = [_PREAMBLE, rf"\section*{{{latex_text(page.title)}}}", latex_text(page.introduction)]
    for table in page.tables:
        columns = "".join(
            rf">{{\raggedright\arraybackslash}}p{{\dimexpr {share:.3f}\textwidth-2\tabcolsep}}"
            for share in table.columns.values()
        )
        lines += [
            rf"\subsection*{{{latex_text(table.title)}}}",
            rf"\begin{{longtable}}{{{columns}}}",
        ]
        lines += [_latex_row(list(table.columns)) + r" \hline \endhead"]
        lines += [*map(_latex_row, table.rows), r"\end{longtable}"]
    return "\n".join([*lines, r"\end{document}"]) + "\n"


def latex_text(text: str) -> str:
    from pylatexenc.latexencode import unicode_to_latex

    plain = re.sub(_NOT_TYPESET, lambda found: f"[U+{ord(found[0]):04X}]", _one_line(text))
    escaped: str = unicode_to_latex(plain, unknown_char_policy="unihex", unknown_char_warning=False)
    return escaped.replace(r"\_", r"\_\allowbreak{}")


def _latex_row(cells: Sequence[Cell]) -> str:
    # After the row above, `[` and `*` would be read as options of its `\\`.
    return "{}" + " & ".join(map(_latex_cell, cells)) + r" \\"


def _latex_cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return latex_text(cell)
    return f"${cell.latex}$" if cell.latex else latex_text(cell.text)
