"""From a formula on a box to a network with a certified error."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from .. import networks
from ..kernel.errors import Error, LimitError
from .catalog_network import CatalogNetwork
from .compact import Design, design
from .dyadic import fraction, rational
from .lowering import Lowering
from .paper import Construction
from .problem import Problem, read_problem
from .result import Approximation
from .translation import translate

METHODS = ("compact", "paper")
SMALL_ENOUGH = 100  # parameters; below this no second reading of the formula is tried


def approximate(
    target: Any, box: Any, eps: Any, method: str = "compact", activation: Any = "relu"
) -> Approximation:
    """A network within eps of the target, a formula in x1, x2, ..., on the whole box."""
    if method not in METHODS:
        raise Error(f'the method must be "compact" or "paper", but is {method!r}')
    problem = read_problem(target, box, eps)
    if networks.activation(activation) != networks.RELU:
        from .smooth import approximate_smooth

        return approximate_smooth(problem, activation, method)
    with problem.precision():
        return _paper(problem).build(problem.box) if method == "paper" else _compact(problem)


def to_catalog_network(target: Any, box: Any) -> CatalogNetwork:
    """A catalog network that realizes the target on the box, which lies in its domain."""
    problem = read_problem(target, box, 1)
    with problem.precision():
        return _paper(problem).xi


def _paper(problem: Problem) -> Construction:
    return Construction(translate(Lowering(problem, chains=True).graph), problem.eps)


def _compact(problem: Problem) -> Approximation:
    best = _best_design(problem)
    bound = params = None
    with suppress(Error):  # the paper has no network for sqrt near 0, for example
        paper = _paper(problem)
        bound, params = paper.bound, paper.params
        if params < best.layout.params:
            return paper.build(problem.box)
    return Approximation(
        best.layout.network(),
        fraction(best.error),
        problem.eps,
        problem.box,
        "compact",
        lipschitz_bound=fraction(best.lipschitz),
        paper_bound=bound,
        paper_params=params,
    )


def _best_design(problem: Problem) -> Design:
    eps, merged = rational(problem.eps), Lowering(problem)
    designs = []
    try:
        designs.append(design(merged.graph, eps))
    except LimitError as error:
        refusal = error
    rival = designs[0].layout.params if designs else None
    if merged.merged and (rival is None or rival > SMALL_ENOUGH):
        with suppress(Error):
            designs.append(design(Lowering(problem, merge=False).graph, eps, rival))
    if not designs:
        raise refusal
    best = min(designs, key=lambda found: found.layout.params)
    if best.error > eps:
        raise ArithmeticError("the error budget was overspent")
    return best
