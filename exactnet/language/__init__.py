"""The claim language: from text to kernel terms, and back.

`syntax` and `layout` make trees; `context`, `calls` and `expressions` make terms of them; `claims`,
`definitions`, `theorems` and `modules` build entries. `notation` leads back to text and LaTeX.
"""

from .entries import Claim, Expression, Fact, Place
from .modules import LIBRARY, PROOFS, Module, library, prelude, read_file, read_source, standard
from .printing import show, show_given
from .reading import (
    builtin,
    builtin_fact,
    is_built_in,
    parse_claim,
    parse_given,
    parse_term,
    prelude_facts,
)
from .scope import Definition, Entry, Scope
from .symbolic import as_text, from_sympy, to_sympy
from .typesetting import latex

__all__ = [
    "LIBRARY",
    "PROOFS",
    "Claim",
    "Definition",
    "Entry",
    "Expression",
    "Fact",
    "Module",
    "Place",
    "Scope",
    "as_text",
    "builtin",
    "builtin_fact",
    "from_sympy",
    "is_built_in",
    "latex",
    "library",
    "parse_claim",
    "parse_given",
    "parse_term",
    "prelude",
    "prelude_facts",
    "read_file",
    "read_source",
    "show",
    "show_given",
    "standard",
    "to_sympy",
]
