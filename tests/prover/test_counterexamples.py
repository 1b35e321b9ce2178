from fractions import Fraction

import pytest
import sympy

from exactnet.language import parse_claim
from exactnet.prover.counterexamples.search import Search, refute


def witness(claim, given=""):
    verdict = refute(parse_claim(claim, given), 30)
    assert verdict is not None
    return verdict.witness


def net(*sizes):
    return {"architecture": list(sizes)}


@pytest.mark.parametrize(
    ("claim", "given", "simplest"),
    [
        ("n^2 < 10^7*n", "n in Int, n >= 1", {"n": 10**7}),
        ("log(n) <= 1000", "n in Int, n >= 1", {"n": 10**435}),
        ("n^100 >= 1.001^n", "n in Int, n >= 2", {"n": 1417122}),
        ("factorial(n) <= 1000^n", "n >= 1", {"n": 2714}),
        ("sum(1/j, j, 1, n) <= 7", "n >= 1", {"n": 616}),
        ("sum(j^2, j, 1, n) <= n^3/3 + 10^7*n", "n >= 1", {"n": 2 * 10**7}),
        ("n^2 - 20001n + 100010000 != 0", "n in Int", {"n": 10000}),
        ("(x - 1234/567)^2 >= 1e-30", "", {"x": Fraction(1234, 567)}),
        ("(x^2 - 2)^2 > 0", "x > 0", {"x": sympy.sqrt(2)}),
        ("exp(x) != 3", "", {"x": sympy.log(3)}),
        ("x*y <= 24.99999", "x + y == 10", {"x": 5, "y": 5}),
        ("100(x - y^2)^2 + (y - 7)^2 >= 1e-6", "", {"x": 49, "y": 7}),
        ("params(f) > 13", "architecture(f) == shape(2, 3, 1)", {"f": net(2, 3, 1)}),
        ("forall k in Int, 1 <= k <= n: k^2 < 9", "n in Int", {"n": 3, "k": 3}),
    ],
)
def test_the_simplest_witness_is_found(claim, given, simplest):
    assert witness(claim, given) == simplest


SANDWICH = "params(compose(identity(outputs(f)), f, identity(inputs(f))))"
ENDS = "m == max(inputs(f), outputs(f))"


@pytest.mark.parametrize(
    ("claim", "given", "simplest"),
    [
        (
            "params(diagonal(repeat(f, n))) <= (49/100*4n^2 - 1)*n*params(f)",
            "n >= 2, architecture(f) == shape(1, 1, 1)",
            {"n": 24, "f": net(1, 1, 1)},
        ),
        (
            f"{SANDWICH} <= 4/5*2m*params(f) + 29/12*4m^2",
            f"{ENDS}, depth(f) >= 2",
            {"m": 1, "f": net(1, 12, 1)},
        ),
        (f"{SANDWICH} <= 5/6*2m*params(f) + 12/5*4m^2", ENDS, {"m": 1, "f": net(1, 1)}),
        ("params(max_net(d)) <= 1.99d^3", "d >= 1", {"d": 1}),
    ],
)
def test_false_neighbours_of_the_papers_constants(claim, given, simplest):
    assert witness(claim, given) == simplest


def test_a_margin_of_ten_to_the_minus_thirty():
    x = witness("x*log(x) >= -exp(-1) + 1e-30", "x > 0")["x"]
    assert (x * sympy.log(x) + sympy.exp(-1)).evalf(80) < 1e-30


def test_an_equation_over_the_integers_is_solved():
    found = witness("a^2 + b^2 != c^2", "a in Int, b in Int, c in Int, a >= 4, b > a, c >= 1")
    assert found["a"] ** 2 + found["b"] ** 2 == found["c"] ** 2


def test_families_are_shown_member_by_member():
    found = witness("sum(a[j], j, 1, n)^2 <= 9*sum(a[j]^2, j, 1, n)", "n >= 1")
    assert found == {"n": 10} | {f"a[{j}]": 1 for j in range(1, 11)}


def test_weights_are_shown_only_where_they_matter():
    given = "inputs(g) == outputs(f)"
    assert "layers" in witness("nonzeros(compose(g, f)) <= nonzeros(f) + nonzeros(g)", given)["f"]
    assert witness("params(compose(g, f)) > params(f)", given)["f"] == net(1, 1)


def test_functions_and_vectors():
    assert "->" in witness("F(x + y) == F(x) + F(y)", "F in Real -> Real")["F"]
    assert len(witness("norm(x) <= 2*sup_norm(x)", "x in Vec")["x"]) == 5


def test_a_misleading_guide_refutes_nothing():
    claim, guide = parse_claim("n^2 >= n", "n in Int"), parse_claim("n^2 > n", "n in Int")
    assert Search(claim, guide=guide).run(1, episodes=10) is None


def test_a_hypothesis_that_was_only_sampled_gives_no_witness():
    claim = parse_claim("c > 0", "forall n in Int: n <= 10^6 + c^2")
    assert refute(claim, 0.1) is None
