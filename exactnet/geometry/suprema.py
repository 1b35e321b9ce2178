"""The supremum of a formula in the inputs and outputs of networks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from flint import ctx, fmpq, fmpq_mat

from ..evaluation.layers import is_sympy
from ..kernel.errors import Error, LimitError
from ..kernel.sorts import REAL
from ..kernel.terms import Term, make, node, number, variable
from ..networks.network import Network
from ..networks.values import exact, is_collection, listed
from .bisection import Bisection
from .branches import alternatives, branches
from .cells import cells
from .critical import ExactObjective
from .domains import Domain, checked, read_domain
from .extrema import Contest, Extremum, precision_for, read_width
from .formulas import Formula
from .progress import MAX_REGIONS
from .ranges import is_euclidean
from .targets import input_variables, read_formula


def sup_error(
    f: Network,
    target: Any,
    box: Any = None,
    *,
    weight: Any = None,
    width: Any = None,
    norm: Any = 2,
    constraints: Any = None,
    limit: int = MAX_REGIONS,
) -> Extremum:
    """The supremum of |weight(x)| |f(x) - target(x)|.

    The target is a formula in x1, x2, ..., a list with one for each output, or a network. An
    answer that is not exact is enclosed to `width`.
    """
    domain = read_domain(checked(f).inputs, box, constraints)
    networks, variables = [f], input_variables(f.inputs)
    outputs = [variable(f"output {i}", REAL) for i in range(1, f.outputs + 1)]
    variables += outputs
    if isinstance(target, Network):
        if target.inputs != f.inputs:
            raise Error(f"the networks have {f.inputs} and {target.inputs} inputs")
        wanted = [variable(f"target {i}", REAL) for i in range(1, target.outputs + 1)]
        networks, variables = [f, target], variables + wanted
    else:
        parts = listed(target, "the target") if is_collection(target) else [target]
        wanted = [read_formula(part, f.inputs) for part in parts]
    if len(wanted) != f.outputs:
        raise Error(f"the network has {f.outputs} outputs, but the target has {len(wanted)}")
    errors = [node("sub", y, g) for y, g in zip(outputs, wanted, strict=True)]
    if weight is not None:
        errors = [node("mul", error, read_formula(weight, f.inputs)) for error in errors]
    root = is_euclidean(norm) and len(errors) > 1
    if root:
        terms = [make("add", [node("pow", error, number(2)) for error in errors])]
    else:
        terms = [node("abs", error) for error in errors]
    goal = read_width(("1e-9" if domain.dimension == 1 else "1e-6") if width is None else width)
    result = supremum(terms, variables, networks, domain, goal, root=root, limit=limit)
    if width is not None and not result.exact and exact(result.upper - result.lower) > goal:
        raise LimitError(f"the width was not reached; the error is {result}")
    return result


def supremum(
    terms: Sequence[Term],
    variables: Sequence[Term],
    networks: Sequence[Network],
    domain: Domain,
    width: fmpq,
    *,
    root: bool = False,
    threshold: fmpq | None = None,
    limit: int = MAX_REGIONS,
) -> Extremum:
    """Of the largest of the unfolded `terms`, whose variables are the inputs, then the outputs."""
    formulas = [Formula(option, variables) for term in terms for option in alternatives(term)]
    objectives: list[ExactObjective] = []
    enclosed = []
    for formula in formulas:
        found = [ExactObjective(branch) for branch in branches(formula.term, variables) or ()]
        if found and (domain.dimension == 1 or all(objective.quadratic for objective in found)):
            objectives += found
        else:
            enclosed.append(formula)
    contest = Contest()
    bisection = Bisection(contest, domain)
    last_row = [0] * domain.dimension + [1]
    with ctx.workprec(precision_for(width)):
        for cell in cells(networks, domain, limit):
            if not cell.rational:
                numbers = [x for row in (*cell.affine, *cell.corners) for x in row]
                if any(is_sympy(x) and x.free_symbols for x in numbers):
                    raise Error("an error bound needs weights that are numbers, not symbols")
                bisection.add(formulas, cell)
                continue
            chart = fmpq_mat([*domain.chart, *cell.affine, last_row])
            for objective in objectives:
                objective.maximize(contest, cell, chart)
            if enclosed:
                bisection.add(enclosed, cell)
        bisection.run(width / 2, threshold, root)
        return contest.result(width, root)
