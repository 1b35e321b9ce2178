from fractions import Fraction
from math import exp, factorial, pi

import pytest
from hypothesis import given
from hypothesis import strategies as st
from network_strategies import numbers, vectors

import exactnet.networks as en


def grid(lo, hi, n):
    return [lo + (hi - lo) * Fraction(i, n) for i in range(n + 1)]


def test_counts_of_maxima():
    assert [en.max_net(d).params for d in range(1, 9)] == [2, 13, 42, 97, 186, 317, 498, 737]
    assert [en.max_tree(d).params for d in range(1, 9)] == [2, 13, 42, 55, 115, 135, 185, 211]
    assert en.max_net(4).architecture == (4, 7, 5, 3, 1)


@given(st.lists(numbers, min_size=1, max_size=7), numbers)
def test_extrema_norms_and_sums(x, h):
    d = len(x)
    assert en.max_net(d)(x) == en.max_tree(d)(x) == (max(x),)
    assert en.min_net(d)(x) == en.min_tree(d)(x) == (min(x),)
    assert en.one_norm_net(d)(x) == (sum(map(abs, x)),)
    assert (en.sum_net(d, 3) @ en.copy_net(d, 3))(x) == tuple(3 * v for v in x)
    assert en.trapezoid_net(d, h)([*x, 1]) == (h * (sum(x) + (1 - x[0]) / 2),)


@pytest.mark.parametrize("k", [1, 2, 5])
def test_teeth_and_squares(k):
    assert en.sawtooth(k).evaluate(grid(0, 1, 2**k)) == [(i % 2,) for i in range(2**k + 1)]
    f = en.square_net(k)
    assert max(abs(f(x)[0] - x * x) for x in grid(0, 1, 2 ** (k + 2))) == Fraction(1, 4 ** (k + 1))
    assert (f.params, f(-1), f(3)) == (20 * k - 7, (0,), (3,))


@pytest.mark.parametrize("r, eps, params, error", [("1/2", 1, 25, 64), (2, "1/10", 97, 16)])
def test_square_approx(r, eps, params, error):
    f, points = en.square_approx(r, eps), grid(-Fraction(r), Fraction(r), 64)
    assert (f.params, max(abs(f(x)[0] - x * x) for x in points)) == (params, Fraction(1, error))


@pytest.mark.parametrize("eps, params, error", [("1/2", 65, 16), ("1/10", 337, 64)])
def test_product_approx(eps, params, error):
    f, points = en.product_approx(1, eps), [(x, y) for x in grid(-1, 1, 16) for y in grid(0, 1, 8)]
    errors = [abs(z - x * y) for (x, y), (z,) in zip(points, f.evaluate(points), strict=True)]
    assert (f.params, max(errors)) == (params, Fraction(1, error))


@given(st.data(), st.sets(numbers, min_size=1, max_size=5).map(sorted))
def test_interpolants_interpolate(data, knots):
    values = data.draw(vectors(len(knots)))
    f = en.interpolant(knots, values)
    assert [f(x)[0] for x in [-9, *knots, 9]] == [values[0], *values, values[-1]]
    assert f.architecture == (1, len(knots), 1)


def test_the_interpolant_of_a_lipschitz_function():
    f = en.lipschitz_interpolant("x^2", 4, 2, 1)
    assert f == en.grid_interpolant(lambda x: x * x, 2, 8)
    assert f.architecture == (1, 8, 1)
    assert [f(x)[0] for x in [-5, *grid(-2, 2, 8)]] == [4, *[x * x for x in grid(-2, 2, 8)]]
    assert en.lipschitz_interpolant("3", 0, 1, 1)(5) == (3,)


@pytest.mark.parametrize("eps", [Fraction(1), Fraction(3, 10), Fraction(1, 8)])
def test_the_exponential_network(eps):
    f = en.exponential_net(eps)
    assert f.params == 3 * int(1 / eps) + 1
    assert f(9) == f(f"-log({eps})") == (eps,)
    assert max(abs(float(f.enclose(x)[0]) - exp(-x)) for x in grid(0, 8, 40)) <= eps


@given(st.lists(st.tuples(vectors(2), numbers), min_size=1, max_size=3), vectors(2))
def test_max_convolution(samples, x):
    points, values = zip(*samples, strict=True)
    best = max(y - 2 * (abs(x[0] - p[0]) + abs(x[1] - p[1])) for p, y in samples)
    assert en.max_convolution(2, values, points)(x) == (best,)


def test_squares_and_products_on_the_whole_line():
    eps = Fraction(1, 10)
    square, product = en.global_square(3, eps), en.global_product(3, eps)
    for x in [*grid(-2, 2, 14), 30, -500]:
        assert abs(square(x)[0] - x * x) <= eps * max(1, abs(x) ** 3)
        assert abs(product([x, 1 - x])[0] - x * (1 - x)) <= eps * max(1, abs(x), abs(1 - x)) ** 3


@pytest.mark.parametrize(
    "build, argument, polynomial",
    [
        (en.monomial_net, 3, lambda x: x**3),
        (en.polynomial_net, [1, -2, 3], lambda x: 1 - 2 * x + 3 * x**2),
        (en.taylor_exp, 3, lambda x: sum(x**j / factorial(j) for j in range(4))),
        (en.taylor_cos, 1, lambda x: 1 - x**2 / 2),
        (en.taylor_sin, 1, lambda x: x - x**3 / 6),
        (en.shifted_taylor_sin, 1, lambda x: 1 - (x - pi / 2) ** 2 / 2),
    ],
)
def test_polynomials(build, argument, polynomial):
    f = build(argument, 3, "1/1000")
    for x in grid(-1, 1, 3):
        assert float(f.enclose(x)[0]) == pytest.approx(float(polynomial(x)), abs=0.01)
