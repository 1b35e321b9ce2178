"""Questions such as `bounds(f, [(-1, 1)])`, as the REPL and `query` read them."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from inspect import signature
from typing import Any, NamedTuple

from ..evaluation.interpreter import evaluate
from ..evaluation.values import as_entry
from ..kernel.errors import Error
from ..kernel.sorts import INT, NET, REAL
from ..kernel.terms import Term
from ..language import Scope, show, standard
from ..language.claims import read_statement
from ..language.syntax import Source, Syntax, clean, head_of, name_of, parse, parts
from ..networks.network import Network
from ..prover.verdict import Verdict
from .cells import Regions, regions
from .equivalence import BY_REGIONS, equivalent
from .lines import pieces
from .ranges import bounds, lipschitz
from .suprema import sup_error

QUESTIONS: dict[str, Callable[..., Any]] = {
    question.__name__: question
    for question in (pieces, regions, bounds, lipschitz, sup_error, equivalent)
}
SHOWN_REGIONS = 10


class Answer(NamedTuple):
    value: Any
    exit_code: int = 0

    def __str__(self) -> str:
        lines = [repr(self.value)]
        if isinstance(self.value, Regions):
            lines += [f"  {cell}" for cell in self.value[:SHOWN_REGIONS]]
            lines += ["  ..."] * (len(self.value) > SHOWN_REGIONS)
        elif isinstance(self.value, list):
            lines = list(map(str, self.value))
        return "\n".join([*lines, f"  rests on: a geometric computation: {BY_REGIONS.name}"])

    def to_json(self) -> dict[str, Any]:
        many = isinstance(self.value, list | Regions)
        value = [item.to_json() for item in self.value] if many else self.value.to_json()
        grounds = {"axioms": [BY_REGIONS.name], "assumed": [BY_REGIONS._asdict()]}
        return {"status": "proved", "value": value, **grounds}


def geometric_query(
    text: str, given: str = "", scope: Scope | None = None
) -> Answer | Verdict | None:
    """None unless the text is a call of one of the QUESTIONS."""
    scope = standard() if scope is None else scope
    start = re.match(r"\s*(\w+)\s*\(", text)
    if start is None or start[1] not in QUESTIONS or scope.find("value", start[1]) is not None:
        return None
    name, reader = start[1], _Reader(scope, given)
    call, *others = parts(parse(clean(text), "phrase", reader.source).children[0])
    if others or head_of(call) != name:
        raise Error(f"{name}(...) is a question by itself; state a claim with realize(f, x)")
    args, options = [], {}
    for item in parts(call.children[1]):
        if item.data == "chain" and item.children[1] == "=" and (key := name_of(item.children[0])):
            options[key] = item.children[2]
        else:
            args.append(item)
    try:
        trees = signature(QUESTIONS[name]).bind(*args, **options).arguments
    except TypeError as error:
        names = ", ".join(signature(QUESTIONS[name]).parameters)
        raise Error(f"{name}({names}): {error}") from None
    result = QUESTIONS[name](**{key: reader.value(tree, key) for key, tree in trees.items()})
    if isinstance(result, Verdict):
        f, g = (show(reader.term(trees[key])) for key in "fg")
        terms = f"realize({f}, x)", f"realize({g}, x)"
        sides = tuple((term, value) for term, (_, value) in zip(terms, result.sides, strict=False))
        return replace(result, claim=" == ".join(terms), sides=sides)
    return Answer(result)


class _Reader:
    def __init__(self, scope: Scope, given: str) -> None:
        self.scope, self.source = scope, Source("question", is_file=False)
        place = Source("given", is_file=False)
        self.given = place, parts(parse(clean(given), "phrase", place).children[0])

    def term(self, tree: Syntax) -> Term:
        return read_statement(self.scope, self.given, (self.source, tree), None).expression.term

    def value(self, tree: Syntax, role: str) -> Any:
        items = parts(tree.children[1]) if tree.data in ("vector", "group") else None
        if items is not None and (tree.data == "vector" or len(items) > 1):
            return [self.value(item, role) for item in items]
        if role == "norm" and name_of(tree):
            return name_of(tree)
        signed = tree.data == "signed"
        if name_of(tree.children[1] if signed else tree) in ("inf", "oo"):
            return f"{tree.children[0] if signed else ''}inf"
        term = self.term(tree)
        if role == "constraints" or (role in ("target", "weight") and term.sort != NET):
            return show(term) if role == "constraints" else term
        if term.free:
            names = ", ".join(sorted(name for name, _ in term.free))
            raise self.source.error(tree, f"this needs a value for {names}; give one with `let`")
        if term.sort not in (NET, INT, REAL):
            raise self.source.error(
                tree, f"expected a network, a number or a list, not {term.sort}"
            )
        value = evaluate(term)
        return Network(value.layers) if term.sort == NET else as_entry(value)
