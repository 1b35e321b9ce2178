"""Named ReLU networks. Each runs the prelude's definition of the same name."""

from __future__ import annotations

from typing import Any

from .building import construct
from .network import Network
from .values import listed


def max_net(d: int) -> Network:
    """The maximum of d inputs, with architecture (d, 2d - 1, ..., 3, 1)."""
    return construct("max_net", d)


def max_tree(d: int) -> Network:
    """The maximum of d inputs, by pairs."""
    return construct("max_tree", d)


def min_net(d: int) -> Network:
    return construct("min_net", d)


def min_tree(d: int) -> Network:
    return construct("min_tree", d)


def abs_net() -> Network:
    return construct("abs_net")


def one_norm_net(d: int) -> Network:
    return construct("one_norm_net", d)


def hat_net() -> Network:
    """1 - |2x - 1| on [0, 1], and 0 elsewhere."""
    return construct("hat_net")


def sawtooth(k: int) -> Network:
    """2^(k - 1) teeth of height 1 on [0, 1]."""
    return construct("sawtooth", k)


def square_net(k: int) -> Network:
    """Within 4^-(k + 1) of x^2 on [0, 1], with k hidden layers."""
    return construct("square_net", k)


def square_approx(r: Any, eps: Any) -> Network:
    """Within eps of x^2 on [-r, r]."""
    return construct("square_approx", r, eps)


def product_approx(r: Any, eps: Any) -> Network:
    """Within eps of x y on [-r, r]^2."""
    return construct("product_approx", r, eps)


def spline_net(c: Any, knots: Any, slopes: Any) -> Network:
    """The constant c up to the first knot, then after each knot its slope."""
    return construct("spline_net", c, knots, slopes)


def interpolant(knots: Any, values: Any) -> Network:
    """Straight lines through the points, constant beyond them."""
    return construct("interpolant", knots, values)


def grid_interpolant(g: Any, r: Any, N: int) -> Network:
    """Interpolates g, a formula in one variable or a function, on N equal parts of [-r, r]."""
    return construct("grid_interpolant", g, r, N)


def lipschitz_interpolant(g: Any, K: Any, r: Any, eps: Any) -> Network:
    """Within eps of g on [-r, r], provided that g is K-Lipschitz, which is not checked."""
    return construct("lipschitz_interpolant", g, K, r, eps)


def exponential_net(eps: Any) -> Network:
    """Within eps of exp(-x) for x >= 0."""
    return construct("exponential_net", eps)


def max_convolution(L: Any, values: Any, points: Any) -> Network:
    """x -> the largest values[j] - L |x - points[j]|, in the 1-norm."""
    return construct("max_convolution", L, values, listed(points, "max_convolution: points"))


def global_square(q: Any, eps: Any) -> Network:
    """Within eps max(1, |x|^q) of x^2, everywhere."""
    return construct("global_square", q, eps)


def global_product(q: Any, eps: Any) -> Network:
    """Within eps max(1, |x|^q, |y|^q) of x y, everywhere."""
    return construct("global_product", q, eps)


def monomial_net(n: int, q: Any, eps: Any) -> Network:
    """x^n, through n copies of `global_product(q, eps)`."""
    return construct("monomial_net", n, q, eps)


def polynomial_net(coefficients: Any, q: Any, eps: Any) -> Network:
    """A sum of monomial networks. The constant coefficient comes first."""
    return construct("polynomial_net", coefficients, q, eps)


def taylor_exp(n: int, q: Any, eps: Any) -> Network:
    """The Taylor polynomial of exp at 0, to degree n."""
    return construct("taylor_exp", n, q, eps)


def taylor_cos(n: int, q: Any, eps: Any) -> Network:
    """The Taylor polynomial of cos at 0, to degree 2n."""
    return construct("taylor_cos", n, q, eps)


def taylor_sin(n: int, q: Any, eps: Any) -> Network:
    """The Taylor polynomial of sin at 0, to degree 2n + 1."""
    return construct("taylor_sin", n, q, eps)


def shifted_taylor_sin(n: int, q: Any, eps: Any) -> Network:
    """The Taylor polynomial of sin at pi/2, to degree 2n."""
    return construct("shifted_taylor_sin", n, q, eps)


def trapezoid_net(n: int, h: Any) -> Network:
    """The trapezoid rule on n intervals of length h, from the n + 1 values at their ends."""
    return construct("trapezoid_net", n, h)
