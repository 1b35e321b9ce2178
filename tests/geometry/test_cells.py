from fractions import Fraction
from itertools import pairwise
from math import inf

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from small_networks import WIDE_WEIGHTS, networks, neuron, points

from exactnet.geometry import bounds, pieces, regions
from exactnet.kernel.errors import Error, LimitError
from exactnet.networks import Network, max_net, product_approx, square_net


@given(networks(1, weights=WIDE_WEIGHTS), points(1, 10))
def test_pieces_are_minimal_and_agree_with_evaluation(f, xs):
    line = pieces(f)
    knots = line.breakpoints
    assert all(a < b for a, b in pairwise(knots))
    assert all(s != t for s, t in pairwise(line.slopes))
    assert [(y,) for y in line.values] == [f([x]) for x in knots]
    between = [(a + b) / 2 for a, b in pairwise(knots)]
    for x in [*between, *[x for (x,) in xs], 10**50, -(10**50)]:
        assert (line(x),) == f([x])


@given(networks(1, 2))
def test_irrational_pieces_are_the_rational_ones_scaled(f):
    scaled = f @ Network([([[sympy.sqrt(2)]], [0])])
    assert [x * sympy.sqrt(2) for x in pieces(scaled).breakpoints] == pieces(f).breakpoints


def test_knots_closer_than_floats_can_tell():
    n = 2**28
    f = Network([([[n], [n + 1]], [1 - n, -n]), ([[1, 1]], [0])])
    assert pieces(f).breakpoints == [Fraction(n - 1, n), Fraction(n, n + 1)]


def test_symbolic_breakpoints():
    a, b, x = sympy.Symbol("a", positive=True), *sympy.symbols("b x", real=True)
    assert pieces(neuron(sympy.sqrt(2), -1)).breakpoints == [sympy.sqrt(2) / 2]
    line = pieces(neuron(a, -b))
    assert (line.breakpoints, line.slopes, line.values) == ([b / a], [0, a], [0])
    assert line.to_sympy(x) == sympy.Piecewise((0, x <= b / a), (a * x - b, True))
    with pytest.raises(Error, match="sign"):
        pieces(neuron(b, 1))


def test_square_net_breaks_at_the_dyadic_numbers():
    assert pieces(square_net(8)).breakpoints == [Fraction(k, 256) for k in range(257)]
    assert pieces(square_net(2), ("1/4", "2/3")).breakpoints == [Fraction(1, 2)]


def test_pieces_on_a_line():
    line = pieces(max_net(3), origin=[0, 1, -4], direction=[1, 0, 2])
    assert line.breakpoints == [1, 4]


@pytest.mark.parametrize("d", [1, 2, 3, 4])
@given(data=st.data())
def test_regions_tile_the_box_and_agree_with_evaluation(d, data):
    f = data.draw(networks(d, 2))
    found = regions(f, [(-1, 1)] * d)
    assert sum(cell.volume for cell in found) == 2**d
    for cell in found[:8]:
        assert cell.volume > 0
        assert all(cell(x) == f(x) for x in [cell.point, *cell.vertices])
    assert sum(found[0].point in cell for cell in found) == 1


@pytest.mark.parametrize("d", [2, 3])
@given(data=st.data())
def test_regions_cover_the_whole_space(d, data):
    f = data.draw(networks(d))
    found = regions(f)
    for x in data.draw(points(d, 7))[:2]:
        assert {cell(x) for cell in found if x in cell} == {f(x)}
    for cell in found[:8]:
        for ray in cell.rays:
            far = [x + 10**9 * dx for x, dx in zip(cell.point, ray, strict=True)]
            assert cell(far) == f(far)


@pytest.mark.parametrize("constraints", ["x1 + x2 <= 1", [([1, 1], 1)]])
def test_a_polytope(constraints):
    found = regions(product_approx(1, "1/10"), (0, None), constraints=constraints)
    assert sum(cell.volume for cell in found) == Fraction(1, 2)


def test_flat_boxes_and_planes():
    box = [(-1, 1), (0, 0), (-1, 1)]
    assert sum(cell.volume for cell in regions(max_net(3), box)) == 4
    plane = regions(max_net(3), (-1, 1), origin=[0, 0, 5], directions=[[1, 0, 0], [0, 1, 0]])
    assert {tuple(cell.bias) for cell in plane} == {(5,)}
    assert bounds(max_net(2), [(3, 3), (4, 4)]) == [(4, 4)]
    assert bounds(max_net(2), [(3, 3), (-inf, 5)]) == [(3, 5)]


@pytest.mark.parametrize(
    ("box", "message"),
    [
        ([(0, 1)] * 3, "3 sides"),
        ([(1, 0), (0, 1)], "side 1 of the box is empty"),
        ([(0, 1), (0, float("nan"))], "side 2"),
        ([(0, "pi"), (0, 1)], "rational"),
    ],
)
def test_bad_boxes(box, message):
    with pytest.raises(Error, match=message):
        regions(max_net(2), box)


def test_limits():
    with pytest.raises(LimitError, match="more than 10 regions"):
        regions(product_approx(1, "1/10"), (-1, 1), limit=10)
    with pytest.raises(LimitError, match="more than 100 regions"):
        pieces(square_net(60), limit=100)
    with pytest.raises(LimitError, match="line or a plane"):
        regions(max_net(30), (-1, 1))
    with pytest.raises(Error, match="piecewise-linear"):
        regions(max_net(2).with_activation("tanh"), (-1, 1))
