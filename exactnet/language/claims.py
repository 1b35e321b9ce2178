"""Hypotheses and a conclusion, with the sorts of undeclared names inferred."""

from collections.abc import Sequence
from typing import NamedTuple

from ..kernel.errors import Error, LimitError
from ..kernel.sorts import BOOL, INT, Sort
from ..kernel.terms import Term, bind, subterms, variable
from .context import Declared
from .entries import Expression
from .expressions import Elaborator, unlabelled
from .scope import VALUE, Scope
from .syntax import Source, Syntax, name_of
from .weights import refuse_weights_of_shapes

MAX_VARIABLES = 10_000


class Statement(NamedTuple):
    expression: Expression
    reader: Elaborator  # with the variables and abbreviations in scope
    labels: dict[str, Term]


def read_statement(
    scope: Scope,
    given: tuple[Source, Sequence[Syntax]],
    conclusion: tuple[Source, Syntax],
    sort: Sort | None,
) -> Statement:
    """Read again until no later use of a name changes the sort that an earlier use assumed."""
    inferred: dict[str, Sort] = {}
    while True:
        reader = Elaborator(scope, given[0])
        reader.inferred = inferred
        try:
            statement = _read(reader, given[1], conclusion, sort)
            if not reader.revised:
                return statement
        except Error:
            if not reader.revised:
                raise


def _read(
    reader: Elaborator,
    given: Sequence[Syntax],
    conclusion: tuple[Source, Syntax],
    sort: Sort | None,
) -> Statement:
    items = reader.declarations(given)
    declarations = [item for item in items if isinstance(item, Declared)]
    declared = _declare(reader, declarations)
    given_source = reader.source
    hypotheses: list[tuple[Syntax, Term]] = []
    labels: dict[str, int] = {}
    for item in items:
        if isinstance(item, Declared):
            continue
        if item.data == "let":
            name = str(item.children[0])
            value = reader.abbreviation(item)
            if name in declared or name in (reader.inferred or ()):
                raise reader.error(item, f"{name} is already a variable; choose another name")
            reader.names[name] = value
            continue
        label, tree = unlabelled(item)
        if label is not None and labels.setdefault(label, len(hypotheses)) != len(hypotheses):
            raise reader.error(label, f"the label {label} is used twice")
        hypotheses.append((tree, reader.term(tree, BOOL)))
        reader.known += (hypotheses[-1][1],)
    reader.source, tree = conclusion
    term = reader.read(tree) if sort is None else reader.term(tree, sort)
    inferred = {name: variable(name, sort) for name, sort in (reader.inferred or {}).items()}
    if len(declared) + len(inferred) > MAX_VARIABLES:
        raise reader.source.error(tree, f"there are over {MAX_VARIABLES:,} variables", LimitError)
    indices = {name_of(index) for item in declarations for index in item.indices}
    for name in [name for name in inferred if name in indices]:
        hypotheses = _for_every_index(inferred[name], hypotheses, term, given_source)
    formulas = tuple(formula for _, formula in hypotheses)
    if not reader.revised:
        for at, formula in hypotheses:
            refuse_weights_of_shapes(formula, reader.scope, given_source, at)
        refuse_weights_of_shapes(term, reader.scope, reader.source, tree)
    used = term.free.union(*[formula.free for formula in formulas])
    own = [*declared.values(), *[var for var in inferred.values() if var.value in used]]
    variables = (*_inherited(reader, used, own, tree), *own)
    reader.names.update({name: var for name, var in inferred.items() if var.value in used})
    reader.inferred, reader.known = None, formulas
    named = {str(label): formulas[position] for label, position in labels.items()}
    return Statement(Expression(variables, formulas, term), reader, named)


def _declare(reader: Elaborator, items: Sequence[Declared]) -> dict[str, Term]:
    declared: dict[str, Term] = {}
    for item in map(reader.required, items):
        var = variable(str(item.name), item.sort)
        earlier = declared.setdefault(str(item.name), var)
        if earlier is not var:
            cause = f"{item.name} is declared both in {earlier.sort} and in {var.sort}"
            raise reader.error(item.name, cause)
    reader.names.update(declared)
    return declared


def _inherited(
    reader: Elaborator, used: frozenset[tuple[str, Sort]], own: Sequence[Term], at: Syntax
) -> list[Term]:
    """The variables that come from the scope, in its order."""
    outside = used - {var.value for var in own}
    if not outside:
        return []
    entries = [entry for entry in reader.scope.entries(VALUE) if entry.kind == "variable"]
    order = {entry.name: position for position, entry in enumerate(entries)}
    names = {var.value[0] for var in own}
    for name, _ in outside:
        if name in names:
            raise reader.error(
                at, f"{name} is declared again, but an abbreviation uses the old one"
            )
        names.add(name)
    ordered = sorted(outside, key=lambda value: (order.get(value[0], -1), value[0]))
    return [variable(*value) for value in ordered]


def _for_every_index(
    index: Term, hypotheses: list[tuple[Syntax, Term]], conclusion: Term, source: Source
) -> list[tuple[Syntax, Term]]:
    """After `f[j] in Net`, a hypothesis about f[j] speaks of every item, if it can mean no less."""

    def uses(formula: Term) -> list[Term]:
        return [part for part in subterms(formula) if index in part.args]

    def is_item(term: Term) -> bool:
        return term.op == "app" and term.args[0].op == "var"

    about = [(tree, formula) for tree, formula in hypotheses if index.value in formula.free]
    on_items = [
        tree
        for tree, formula in about
        if any(is_item(part) and index.value in part.free for part in subterms(formula))
    ]
    if not on_items or index.sort != INT:
        return hypotheses
    plain = all(is_item(use) for _, formula in about for use in uses(formula))
    if not plain or index.value in conclusion.free:
        j = index.value[0]
        every = f"write `forall {j} in Int, 1 <= {j} <= n: ...` for every {j}"
        raise source.error(
            on_items[0], f"the index {j} is ambiguous here; {every}, or `{j} in Int` for one"
        )
    return [
        (tree, bind("forall", [index], formula) if index.value in formula.free else formula)
        for tree, formula in hypotheses
    ]
