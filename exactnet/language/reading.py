"""Claims and terms from strings, and built-in names."""

from ..kernel.errors import Error
from ..kernel.sorts import BOOL, Sort
from ..kernel.terms import Term
from .calls import FORMS
from .claims import read_statement
from .context import SORTS
from .entries import Claim, Expression, Fact
from .expressions import CONSTANTS
from .modules import prelude, standard
from .scope import SORT, VALUE, Scope
from .syntax import Source, Syntax, clean, parse, parts


def parse_claim(claim: str, given: str = "", scope: Scope | None = None) -> Claim:
    return Claim(*parse_term(claim, given, scope, sort=BOOL, name="claim"))


def parse_term(
    text: str,
    given: str = "",
    scope: Scope | None = None,
    *,
    sort: Sort | None = None,
    name: str = "expression",
) -> Expression:
    """An expression or formula, of the given sort if there is one. Messages call it `name`."""
    source, given_source = Source(name, is_file=False), Source("given", is_file=False)
    hypotheses, items = _items(given, given_source), _items(text, source)
    if not items:
        raise Error(f"the {name} is empty")
    if len(items) > 1:
        advice = "join formulas with `and`, and write decimals with a point"
        raise source.error(items[1], f"expected one {name}, but a comma starts another; {advice}")
    scope = standard() if scope is None else scope
    return read_statement(scope, (given_source, hypotheses), (source, items[0]), sort).expression


def parse_given(given: str, scope: Scope | None = None) -> Expression:
    """Hypotheses by themselves; the term is `true`."""
    source, scope = Source("given", is_file=False), standard() if scope is None else scope
    truth = (source, Syntax("conjunction", []))
    return read_statement(scope, (source, _items(given, source)), truth, BOOL).expression


def _items(text: str, source: Source) -> list[Syntax]:
    return parts(parse(clean(text), "phrase", source).children[0]) if text else []


def is_built_in(name: str) -> bool:
    """Whether the name, as a value or a sort, already means something in every file."""
    is_notation = name in (*FORMS, *CONSTANTS, *SORTS)
    return is_notation or any(standard().find(space, name) for space in (VALUE, SORT))


def builtin(name: str) -> Term:
    constant = prelude().constant(name)
    if constant is None:
        raise KeyError(name)
    return constant


def builtin_fact(name: str) -> Fact:
    fact = prelude().fact(name)
    if fact is None:
        raise KeyError(name)
    return fact


def prelude_facts() -> list[Fact]:
    return prelude().facts()
