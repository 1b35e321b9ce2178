"""The top of a file: what it assumes, and as much of our Coq library as it uses."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

from .syntax import comment

_SOURCES = ("basics", "ranges", "elementary", "series", "bounds")  # each may use those before it
_IMPORTS = """From Coq Require Import QArith Qround Qreals Reals Machin Lra Lia.
From Coq Require Import ClassicalEpsilon FunctionalExtensionality PropExtensionality.
Local Open Scope R_scope.
Local Strategy 100 [IZR Int_part Rmax Rmin Rabs sqrt exp ln sin cos PI epsilon]."""


@cache
def library() -> Mapping[str, str]:
    """The paragraphs of our Coq sources, in order, each by the name that it defines."""
    sources = [files(__package__) / f"{name}.v" for name in _SOURCES]
    paragraphs = "\n".join([source.read_text() for source in sources]).split("\n\n")
    pattern = re.compile(r"^(?:Definition|Fixpoint|Lemma|Ltac) (\w+)", re.MULTILINE)
    return {found[1]: text.strip() for text in paragraphs if (found := pattern.search(text))}


def words(text: str) -> set[str]:
    return set(re.findall(r"[\w']+", re.sub(r"\(\*.*?\*\)", "", text, flags=re.DOTALL)))


def preamble(used: set[str], assumed: Sequence[str]) -> list[str]:
    wanted, found = set(used), []
    for name, text in reversed(list(library().items())):
        if name in wanted:
            wanted |= words(text)
            found.append(text)
    lines = ["Written by exactnet, for coqc to check. The theorems are at the end."]
    if assumed:
        lines.append("Beyond Coq's standard library they ASSUME these, each a Hypothesis below:")
    else:
        lines.append("They assume nothing beyond Coq's standard library.")
    return [comment(*lines, *[f"- {label}" for label in assumed]), _IMPORTS, *found[::-1]]
