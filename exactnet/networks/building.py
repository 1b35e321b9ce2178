"""From Python arguments and a definition to a network, under the right activation."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from os import PathLike
from typing import Any

from ..evaluation import reals
from ..evaluation.interpreter import evaluate
from ..evaluation.layers import as_sympy, is_sympy
from ..evaluation.values import Vec, as_entry
from ..kernel.errors import Error
from ..kernel.sorts import INT, NET, REAL, VEC, Arrow, Sort
from ..kernel.terms import Term, apply, bind, make, subterms, transform, variable
from ..language import Scope, builtin, from_sympy, parse_term, prelude, read_file, standard
from . import activations
from .activations import RELU, Activation
from .network import Network
from .recipes import Recipe, Unbuilt
from .values import exact, exact_vector, is_collection, listed, public

# The weights of these, and so of all that is built from them, mean nothing under other activations.
RELU_ONLY = ("max_pair", "square_net", "abs_net", "hat_net", "spline_net", "deep_identity")
FEW_COPIES = 100  # more of one operand are passed as `repeat`, which has closed forms


def construct(name: str, *args: Any, activation: Any = None) -> Network:
    """A built-in definition at these arguments, with a sequence for a variadic parameter."""
    entry = prelude().find("value", name)
    if entry is None:
        raise Error(f"there is no construction named {name}")
    values: dict[Term, Any] = {}
    operands = []
    for parameter, arg in zip(entry.value.signature.parameters, args, strict=True):
        sort = parameter.sort
        copies = parameter.variadic and len(arg) > FEW_COPIES and len(set(map(id, arg))) == 1
        if parameter.variadic:
            operands.append(variable("#count", INT))
            values[operands[-1]] = len(arg)
            arg, sort = (arg[0], sort) if copies else (arg, Arrow(INT, sort))
        var = variable(parameter.name, sort)
        values[var] = _argument(arg, sort, f"{name}: {parameter.name}")
        operands.append(bind("lambda", [variable("#j", INT)], var) if copies else var)
    return _build(name, Recipe(apply(builtin(name), *operands), values), activation)


def network(
    expression: str,
    file: str | PathLike[str] | Scope | None = None,
    *,
    activation: Any = None,
    **values: Any,
) -> Network:
    """The network that an expression denotes, with a proof file's definitions and these values."""
    if not isinstance(expression, str):
        raise Error(f"network: expected an expression as text, found {type(expression).__name__}")
    scope = (
        standard() if file is None else file if isinstance(file, Scope) else read_file(file).scope
    )
    declared = {name: variable(name, _sort_of(value, name)) for name, value in values.items()}
    term = parse_term(expression, scope=scope.extend(variables=declared.values())).term
    if term.sort != NET:
        raise Error(f"the expression is not a network: its sort is {term.sort}")
    if missing := sorted({name for name, _ in term.free} - values.keys()):
        raise Error(f"there is no value for {', '.join(missing)}: pass {missing[0]}=...")
    known = {
        var: _argument(values[name], var.sort, name)
        for name, var in declared.items()
        if var.value in term.free
    }
    result = _build("the expression", Recipe(term, known), activation)
    if isinstance(result, Unbuilt):
        result.recipe.check_defined()
    return result


def identity_for(name: str, networks: Iterable[Any]) -> Network:
    """The identity network of these networks' activation."""
    shared = _shared_activation(name, networks, None)
    if not _has_identity(shared):
        raise _no_identity(name, shared)
    return construct("generalized_identity", *shared.slopes or (), activation=shared)


def _sort_of(value: Any, name: str) -> Sort:
    if isinstance(value, Network):
        return NET
    if is_collection(value):
        return Arrow(INT, NET) if any(isinstance(item, Network) for item in value) else VEC
    if callable(value) and not is_sympy(value):
        return Arrow(REAL, REAL)
    return INT if getattr(exact(value, name), "q", None) == 1 else REAL


def _argument(value: Any, sort: Sort, place: str) -> Any:
    """What the interpreter takes, except that networks stay as they are."""
    if sort == NET:
        if not isinstance(value, Network):
            raise Error(f"{place}: expected a network, found {type(value).__name__}")
        return value
    if sort == VEC:
        return Vec(map(reals.exact, exact_vector(value, place)))
    if isinstance(sort, Arrow) and sort.argument == INT:
        items = enumerate(listed(value, place), 1)
        return tuple(_argument(item, sort.result, f"{place}[{j}]") for j, item in items)
    if isinstance(sort, Arrow):
        return _function(value, place)
    number = exact(value, place)
    if sort == INT and (is_sympy(number) or number.q != 1):
        raise Error(f"{place}: expected an integer, found {value}")
    return int(number) if sort == INT else reals.exact(number)


def _function(value: Any, place: str) -> Any:
    if callable(value) and not is_sympy(value):
        return lambda x: reals.exact(exact(value(public(as_entry(x))), f"{place}({x})"))
    read = parse_term(value, sort=REAL, name=place) if isinstance(value, str) else None
    term = (read or from_sympy(as_sympy(exact(value, place)))).term
    if len(term.free) > 1:
        raise Error(f"{place}: expected a formula in one variable, found {value}")
    variables = [variable(*var) for var in term.free]
    return lambda x: evaluate(term, dict.fromkeys(variables, x))


def _networks(values: Mapping[Term, Any]) -> Iterator[Any]:
    for value in values.values():
        yield from value if type(value) is tuple else [value]


def _shared_activation(name: str, operands: Iterable[Any], asked: Any) -> Activation:
    networks = [f for f in {id(f): f for f in operands}.values() if isinstance(f, Network)]
    found = set() if asked is None else {activations.activation(asked)}
    found |= {f.activation for f in networks if isinstance(f, Unbuilt) or f.depth > 1}
    if len(found) > 1:
        names = " and ".join(sorted(map(str, found)))
        raise Error(f"{name} needs one activation, but its networks have {names}")
    return next(iter([*found, *[f.activation for f in networks if f.activation != RELU]]), RELU)


def _build(name: str, recipe: Recipe, asked: Any) -> Network:
    activation = _shared_activation(name, _networks(recipe.values), asked)
    if activation == RELU:
        return recipe.network(activation)
    used = _constants(recipe.term)
    for part in RELU_ONLY:
        if builtin(part) in used:
            raise Error(f"{name} works under ReLU alone, but the activation is {activation}")
    if builtin("relu_identity") not in used:
        return recipe.network(activation)
    if _has_identity(activation):
        if any(is_sympy(slope) and slope.free_symbols for slope in activation.slopes or ()):
            raise Error(f"{name} needs slopes without symbols; build on generalized_identity(r, s)")
        slopes = [reals.as_term(reals.exact(slope)) for slope in activation.slopes or ()]
        own = apply(builtin("generalized_identity"), *slopes)
        return Recipe(_with_identity(recipe.term, own), recipe.values).network(activation)
    # No identity is inserted exactly if a wider one would leave the size as it is.
    result = recipe.network(activation)
    wider = _with_identity(recipe.term, parse_term("shape(1, 3, 1)", scope=prelude()).term)
    if Recipe(wider, recipe.values).network(activation).params != result.params:
        raise _no_identity(name, activation)
    return result


def _has_identity(activation: Activation) -> bool:
    return (
        activation.slopes is not None and reals.sign(sum(map(reals.exact, activation.slopes))) != 0
    )


def _no_identity(name: str, activation: Activation) -> Error:
    return Error(f"{name} inserts identities here, but {activation} has no identity network")


@lru_cache(maxsize=1024)
def _constants(term: Term) -> frozenset[Term]:
    """Those in the term, and in their definitions."""
    direct = [part for part in subterms(term) if part.op == "const"]
    bodies = [part.value.body for part in direct if part.value.body is not None]
    return frozenset(direct).union(*map(_constants, bodies))


@lru_cache(maxsize=1024)
def _with_identity(term: Term, identity: Term) -> Term:
    """The term with another identity network in place of ReLU's, inside definitions too."""
    original = builtin("relu_identity")

    def change(part: Term, _: int) -> Term | None:
        if part is original:
            return identity
        if part.op == "const" and original in _constants(part):
            body = _with_identity(part.value.body, identity)
            return make("const", (), replace(part.value, body=body))
        return None

    return transform(term, change)
