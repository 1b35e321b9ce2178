"""Networks given by a term: listed layer by layer if that is quick, else measured by proof."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NoReturn

from ..evaluation import reals
from ..evaluation.interpreter import MAX_WORK, evaluate
from ..evaluation.layers import Layer
from ..evaluation.values import Net, Vec
from ..kernel.errors import Error, LimitError
from ..kernel.sorts import INT, REAL, arrow
from ..kernel.terms import ONE, Term, apply, bind, node, number, replace, variable
from ..language import Claim, builtin, show
from ..language.families import listed, placeholder
from . import activations
from .activations import Activation
from .network import Network

QUICK_WORK = 300_000
MAX_LISTED_WIDTHS = 1_000_000


@dataclass(frozen=True, eq=False)
class Recipe:
    """A term of sort Net, and its variables' values. A tuple is a family."""

    term: Term
    values: Mapping[Term, Any]

    def network(self, activation: Activation) -> Network:
        """Even a short try checks the operands against the definition's `requires`."""
        values = self.values.values()
        hopeless = any(type(value) is int and value > QUICK_WORK for value in values)
        items = sum(len(value) for value in values if isinstance(value, tuple))
        work = (1000 if hopeless else QUICK_WORK) + 50 * items
        try:
            return Network(self.layers(work, quick=True), activation)
        except LimitError:
            return Unbuilt(self, activation)

    def layers(self, work: int = MAX_WORK, quick: bool = False) -> tuple[Layer, ...]:
        def operand(value: Any) -> Any:
            if type(value) is tuple:
                return tuple(map(operand, value))
            if isinstance(value, Unbuilt) and quick:
                return _Sizes(value)
            return Net(value.outline) if isinstance(value, Network) else value

        values = {var: operand(value) for var, value in self.values.items()}
        result = evaluate(self.term, values, work=work)
        return tuple(map(result.layer, range(1, result.depth + 1)))

    @cached_property
    def sketch(self) -> Term:
        """The term with the operands' sizes written in. Their weights stay variables."""
        known = {var: _sketch(value) for var, value in self.values.items()}
        return replace(self.term, {var: term for var, term in known.items() if term is not None})

    def check_defined(self) -> None:
        """For the side conditions that the interpreter gave up before reaching."""
        from ..prover.search import undefined

        depth = apply(builtin("depth"), self.sketch)
        variables = tuple(variable(*var) for var in sorted(depth.free, key=str))
        for condition in undefined(Claim(variables, (), node("ge", depth, ONE))):
            raise Error(f"cannot show that the network is defined: {show(condition.needs)}")


class _Sizes:
    """An unbuilt operand as the interpreter sees it: enough to check that shapes fit."""

    def __init__(self, network: Network) -> None:
        self.depth, self.width = network.depth, network.width

    def layer(self, k: int) -> NoReturn:
        raise LimitError("the network has too many layers to list")


class Unbuilt(Network):
    """A network whose layers take long to list. Its sizes come from proved closed forms."""

    def __init__(self, recipe: Recipe, activation: Activation) -> None:
        self.recipe, self.activation = recipe, activation
        self._measures: dict[tuple[Any, ...], int | None] = {}

    @cached_property
    def outline(self) -> tuple[Layer, ...]:
        return self.recipe.layers()

    def _measure(self, name: str, *args: int) -> int:
        """The closed form's value, or failing that what the listed layers give."""
        key = (name, *args)
        if key not in self._measures and "outline" not in vars(self):
            term = apply(builtin(name), self.recipe.sketch, *map(number, args))
            self._measures[key] = _proved_value(term)
        if (known := self._measures.get(key)) is not None:
            return known
        measure = getattr(Network(self.outline), name)
        return int(measure(*args) if args else measure)

    @property
    def depth(self) -> int:
        return self._measure("depth")

    def _width(self, k: int) -> int:
        return self._measure("width", k)

    @property
    def params(self) -> int:
        return self._measure("params")

    @property
    def neurons(self) -> int:
        return self._measure("neurons")

    @property
    def max_width(self) -> int:
        return self._measure("max_width")

    @cached_property
    def architecture(self) -> tuple[int, ...]:
        if self.depth > MAX_LISTED_WIDTHS:
            raise LimitError(f"the architecture has more than {MAX_LISTED_WIDTHS:,} widths")
        return tuple(map(self._width, range(self.depth + 1)))

    def with_activation(self, activation: Any) -> Network:
        return Unbuilt(self.recipe, activations.activation(activation))


def _proved_value(term: Term) -> int | None:
    from ..prover.closed_forms import closed_form, unfinished
    from ..prover.search import follows

    value = closed_form(term)
    if not value.free and not any(unfinished(value)):
        value = reals.as_term(evaluate(value))
    proved = value.op == "num" and follows((), node("eq", term, value)) is not None
    return int(value.value) if proved else None


def _sketch(value: Any) -> Term | None:
    if isinstance(value, Unbuilt):
        return value.recipe.sketch
    if isinstance(value, Network):
        return _with_unknown_weights(value.architecture)
    if isinstance(value, tuple):
        items = [term for item in value if (term := _sketch(item)) is not None]
        if not items or len(items) < len(value):
            return None
        family = listed(items)
        return apply(builtin("tuple"), number(len(items)), family) if type(value) is Vec else family
    try:
        return None if callable(value) else reals.as_term(value)
    except reals.Undecided:
        return None


def _with_unknown_weights(widths: tuple[int, ...]) -> Term:
    k = variable("k", INT)
    rows, cols = (apply(listed([*map(number, part)]), k) for part in (widths[1:], widths[:-1]))
    weights = apply(placeholder("W", arrow(INT, INT, INT, REAL)), k)
    biases = apply(placeholder("b", arrow(INT, INT, REAL)), k)
    layer = apply(builtin("affine"), rows, cols, weights, biases)
    return apply(builtin("network"), number(len(widths) - 1), bind("lambda", [k], layer))
