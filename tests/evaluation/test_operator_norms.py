"""The axioms on operator norms, at random layers and the vectors that these stretch most."""

import numpy as np
import pytest

from exactnet.evaluation.interpreter import evaluate
from exactnet.kernel.terms import apply, instantiate, replace
from exactnet.language import builtin, builtin_fact, parse_term

SLACK = 1e-9  # above the error of numpy's singular values


def term(value):
    return parse_term(str(np.asarray(value).tolist())).term


def holds(formula, claim, matrix, other, norm):
    """The formula at this matrix and second variable, if `operator_norm` gives `norm`."""
    A, second = claim.variables
    layer = parse_term(f"dense({matrix.tolist()}, {[3] * len(matrix)})").term
    formula = replace(formula, {apply(builtin("operator_norm"), A): term(norm)})
    return evaluate(replace(formula, {A: layer, second: term(other)}))


@pytest.fixture(params=range(8))
def matrix(request):
    random = np.random.default_rng(request.param)
    entries = random.integers(-9, 10, random.integers(1, 5, 2))
    return entries * (request.param > 0)


def stretched_most(matrix, order):
    if order == 2:
        return np.linalg.svd(matrix)[2][0]
    return np.where(matrix[np.abs(matrix).sum(axis=1).argmax()] < 0, -1, 1)


def test_the_largest_singular_value_bounds_every_stretch_and_nothing_less_does(matrix):
    claim, norm = builtin_fact("operator_norm_bound").claim, np.linalg.norm(matrix, 2)
    extreme, random = stretched_most(matrix, 2), np.random.default_rng(0)
    for x in [extreme, *(random.integers(-9, 10, length) for length in range(1, 6))]:
        assert holds(claim.conclusion, claim, matrix, x, norm + SLACK)
    assert not holds(claim.conclusion, claim, matrix, extreme, norm - SLACK)


@pytest.mark.parametrize(
    ("name", "order"), [("operator_norm_least", 2), ("sup_operator_norm_least", np.inf)]
)
def test_a_bound_at_the_extreme_vector_is_at_least_the_norm(matrix, name, order):
    claim, norm = builtin_fact(name).claim, np.linalg.norm(matrix, order)
    [everywhere] = claim.hypotheses
    there = instantiate(everywhere.args[0], [term(stretched_most(matrix, order))])
    for c in (-1, norm - 1, norm - SLACK, norm + SLACK, norm + 1):
        assert holds(there, claim, matrix, c, norm) == (c > norm)
        assert holds(claim.conclusion, claim, matrix, c, norm) == (c > norm)
