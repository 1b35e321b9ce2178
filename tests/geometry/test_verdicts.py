from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from small_networks import networks, neuron, points

from exactnet.evaluation.interpreter import evaluate
from exactnet.geometry import decide_geometric, equivalent, geometric_query, sup_error
from exactnet.geometry.forms import Forms
from exactnet.geometry.numbers import shown
from exactnet.kernel.errors import Error
from exactnet.language import parse_claim
from exactnet.networks import Network, add, identity, max_net, max_tree, square_net

PRODUCT = "let f = product_approx(1, 1/10), "
SQUARE = PRODUCT + "-1 <= x <= 1, -1 <= y <= 1"
PAIR = PRODUCT + "u in Vec, v in Vec, dim(u) == 2, dim(v) == 2"


@given(networks(2), points(2, 3), st.booleans())
def test_a_form_has_the_value_of_its_network(f, samples, boxed):
    forms = Forms(2, [(-3, 3)] * 2 if boxed else None)
    (output,) = forms.realize(f, forms.inputs)
    for x in samples:
        atoms = [1, *x]
        for members in forms._members.values():
            atoms.append(max(sum(c * atoms[a] for a, c in m.items()) for m in members))
        assert (sum(c * atoms[a] for a, c in output.items()),) == f(x)


@given(networks(2), networks(2), st.sampled_from([None, (0, 1)]))
def test_equivalence_agrees_with_the_distance(f, g, box):
    verdict = equivalent(f, g, box)
    assert bool(verdict) == (sup_error(f, g, box).upper == 0)
    assert verdict or f(verdict.witness["x"]) != g(verdict.witness["x"])


def test_structure_needs_no_enumeration():
    reverse = Network([([[int(i + j == 39) for j in range(40)] for i in range(40)], [0] * 40)])
    assert equivalent(max_net(40), max_tree(40) @ reverse, limit=0)
    assert equivalent(square_net(30), identity(1) @ square_net(30) @ identity(1), limit=0)


def test_a_narrow_or_distant_difference_is_found():
    tiny = Fraction(1, 10**30)
    spike = Network([([[1, 0]] * 3, [-tiny, -2 * tiny, -3 * tiny]), ([[1, -2, 1]], [0])])
    assert equivalent(max_net(2), add(max_net(2), spike)).witness["x"][0] == 2 * tiny
    assert equivalent(neuron(1, -(10**30)), neuron(0, 0)).witness["x"][0] > 10**30
    assert equivalent(neuron(1, -(10**30)), neuron(0, 0), (0, 1))


def test_equivalence_beyond_rational_relu():
    assert equivalent(neuron("sqrt(2)", 0), Network([([[1]], [0]), ([["sqrt(2)"]], [0])]))
    odd = Network([([[-1]], [0]), ([[-1]], [0])], "tanh")
    assert equivalent(neuron(1, 0).with_activation("tanh"), odd).status == "unknown"
    assert equivalent(neuron(1, 0), odd).status == "refuted"


@pytest.mark.parametrize(
    ("claim", "given", "status"),
    [
        ("abs(realize(f, [x, y])[1] - x*y) <= 1/64", SQUARE, "proved"),
        ("abs(realize(f, [x, y])[1] - x*y) < 1/64", SQUARE, "refuted"),
        ("abs(realize(f, [x, y])[1] - x*y) <= 1/64", PRODUCT + "abs(x) <= 1", None),
        ("-1 <= realize(f, [x, y])[1] <= 1", SQUARE, "proved"),
        ("realize(f, [x, y])[1] <= 0.999", PRODUCT + "0 < x < 1, 0 < y < 1", "refuted"),
        ("realize(f, [x, y])[1] <= 0.9", SQUARE + ", x^2 + y^2 <= 1", None),
        ("realize(f, [x, y])[1] <= 1/3", SQUARE + ", abs(x + y) <= 1", "proved"),
        ("realize(f, [x, y]) == realize(f, [y, x])", SQUARE, "proved"),
        ("realize(max_net(4), [a, b, c, d])[1] == max(d, c, a, b)", "", "proved"),
        ("realize(max_net(4), [a, b, c, d])[1] == max(d, c, a)", "", "refuted"),
        ("realize(max_net(2), [a, b])[1] <= 100", "", "refuted"),
        ("realize(max_net(2), [a, b])[1] <= 100", "1 < a < 1, b == 0", None),
        ("realize(max_net(2), [n, 1 - n])[1] >= 1", "n in Int", None),
        ("realize(square_net(2), realize(identity(1), [x]))[1] >= 0", "", "proved"),
        ("abs(realize(square_net(3), [x])[1] - sin(x)) <= 0.24", "0 <= x <= 1", "proved"),
        ("abs(realize(square_net(3), [x])[1] - sin(x)) <= 0.22", "0 <= x <= 1", "refuted"),
        ("norm(realize(f, u) - realize(f, v)) <= 7/4*norm(u - v)", PAIR, "proved"),
        ("norm(realize(f, u) - realize(f, v)) <= 1.7*norm(u - v)", PAIR, "refuted"),
        ("realize(identity(1), [x], generalized_relu(1, 1/2))[1] == 3/2*x", "", "proved"),
        ("realize(identity(1), [x], t -> max(t, 0)^2)[1] == x", "", None),
        ("realize(g, [x])[1] >= 0", "g in Net, inputs(g) == 1", None),
    ],
)
def test_claims(claim, given, status):
    verdict = decide_geometric(parse_claim(claim, given))
    assert (None if verdict is None else verdict.status) == status
    if status == "proved":
        assert "rests on: a geometric computation" in str(verdict)


def test_questions():
    def value(text):
        return geometric_query(text, "let f = square_net(1)").to_json()["value"]

    assert value("pieces(f)")["breakpoints"] == ["0", "1/2", "1"]
    assert value("bounds(f, [-inf, 1/2])")[0]["max"] == "1/4"
    assert value("lipschitz(f, [(0, 1)], norm = inf)")["upper"] == "3/2"
    assert value("sup_error(f, x^2, [0, 1])")["upper"] == "1/16"
    assert len(value("regions(max_net(2), [(0, 1), (0, 1)])")) == 2
    assert geometric_query("equivalent(max_net(5), max_tree(5))").status == "proved"
    assert geometric_query("params(max_net(3))") is None
    for text in ("pieces(g)", "pieces()", "pieces(1)", "bounds(max_net(2), colour = 1)"):
        with pytest.raises(Error):
            geometric_query(text)


@given(
    networks(2),
    st.sampled_from(["x*y", "max(x, y/2)", "abs(x - y) - x^2", "min(x, 0)*y"]),
    st.sampled_from(["<=", "<", ">=", ">"]),
    st.integers(-4, 4),
)
def test_a_claim_on_a_box_is_decided_and_survives_a_grid(f, target, relation, bound):
    layers = ", ".join(f"dense({shown(rows)}, {shown(bias)})" for rows, bias in f.layers)
    text = f"realize(layers({layers}), [x, y])[1] - ({target}) {relation} {bound}"
    claim = parse_claim(text, "-1 <= x <= 1, -1 <= y <= 1")
    verdict = decide_geometric(claim)
    grid = product([-1, Fraction(-1, 3), 0, Fraction(1, 2), 1], repeat=2)
    for point in grid if verdict else [verdict.witness.values()]:
        values = dict(zip(claim.variables, point, strict=True))
        assert evaluate(claim.conclusion, values) == bool(verdict)
