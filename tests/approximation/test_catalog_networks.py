from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
import sympy
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

import exactnet as en
from exactnet import approximation as ap
from exactnet.approximation.norms import operator_norm
from exactnet.evaluation.layers import Layer


@pytest.mark.parametrize(
    "family, d, eps, params",
    [
        (ap.proposition_28, 4, "1/10", 5947),
        (ap.proposition_30, 4, "1/10", 25849),
        (ap.proposition_33, 4, "1/10", 4967),
        (ap.proposition_33, 8, "1/100", 41763),
        (ap.proposition_35, 2, "1/125", 28282),
    ],
)
def test_reference_counts(family, d, eps, params):
    instance = family(d, eps)
    assert instance.approximate("paper").network.params == instance.paper_params == params


@pytest.mark.parametrize("method", ["paper", "compact"])
@pytest.mark.parametrize(
    "make",
    [
        lambda: ap.proposition_28(2, "1/5", f=["abs(2x - 1/3)", "cos(x) + x"], K=2, r="3/2"),
        lambda: ap.proposition_29(2, "1/5", outer="abs(x)"),
        lambda: ap.proposition_30(3, "1/5"),
        lambda: ap.proposition_30(1, "1/5"),
        lambda: ap.proposition_32(3, "1/16", f="sin(2x)", K=2),
        lambda: ap.proposition_33(2, "1/2", r=2),
        lambda: ap.proposition_34(3, "1/5", theta=[1, -2, "1/3"]),
        lambda: ap.proposition_35(1, "1/125", u=[1, "-1/2"], alpha=[1, "1/3"], centres=[[1], [0]]),
    ],
)
def test_propositions(make, method):
    instance = make()
    xi, a = instance.catalog_network, instance.approximate(method)
    assert a.network.params <= instance.paper_params <= instance.printed_bound
    for pattern in ([1, 1, 1], [-1, 1, -1], [0.25, -0.75, 0.5]):
        x = [Fraction(t) * hi for t, (_, hi) in zip(pattern, instance.box, strict=False)]
        assert xi.in_domain(x)
        assert abs(sympy.N(xi(x)[0] - a.network(x)[0], 30)) <= a.error_bound <= a.eps


@pytest.mark.parametrize("method, d, q", [("compact", 3, 2), ("paper", 1, 5)])
def test_weighted_error_on_the_whole_space(method, d, q):
    instance = ap.proposition_31(d, 1 if q > 2 else "1/4", q=q)
    if method == "paper":  # one layer keeps the paper's network small enough to build
        xi = ap.CatalogNetwork([([[1]], [0], "sin(x)")], instance.catalog_network.catalog)
        a = ap.approximate_catalog_network(xi, 1)
    else:
        a = instance.approximate()
    assert a.network.params <= a.paper_params <= a.paper_bound
    for t in (0, 1, -3, 17, -60, 500, -(10**6)):
        error = abs(d * mp.sin(t) - float(a.network([t] * d)[0]))
        assert error / (1 + mp.sqrt(d * t * t) ** q) <= float(a.error_bound)


def test_the_printed_tolerance_misses_eps_and_the_repaired_one_does_not():
    def interpolant(delta):
        """Section IV's interpolant of abs, without its idle neurons: flat left of its radius."""
        radius = 2 / delta
        return en.Network([([[1], [1]], [radius, 0]), ([[-1, 2]], [radius])])

    w, M = ap.Weight.decaying(2), 4096
    size = ap.catalog_function("abs(x)", [(None, None)], 1, interpolant, w)
    catalog = ap.Catalog([size], (1, 20, 0, 2), weight=w)
    xi = ap.CatalogNetwork([([[M]], [0], size), ([[Fraction(1, M)]], [0], "id")], catalog)
    assert (xi.T, xi.B, xi.W, xi.T_star) == (1, 1, 1, M)
    construction = ap.Construction(xi, "1/4")
    repaired = construction.build()
    assert construction.eta == fmpq(1, 1024 * M**2) and repaired.assumptions == (size.name,)
    construction.eta = fmpq(1, 1024)
    assert w(2) * abs(construction.build().network([-2])[0] - 2) == Fraction(3, 10)
    for x in (-2, -M, -(10**7), -(10**12), 5):
        assert w(abs(x)) * abs(repaired.network([x])[0] - abs(x)) <= Fraction(1, 4)


def test_quantities_in_both_norms():
    catalog = ap.lipschitz_catalog(2, r=9, maxima=True)
    layers = [([[3, 0], [0, 1]], [3, 4], ["abs(x)", "id"]), ([[3, 4], [0, 0]], [0, 1], "max2")]
    xi, sup = ap.CatalogNetwork(layers, catalog), ap.CatalogNetwork(layers, catalog, norm="sup")
    assert (xi.D, xi.W, xi.B, xi.T, xi.Lip) == (2, 2, 5, 30, 30)
    assert (sup.B, sup.T, sup.Lip) == (4, 42, 42)
    assert xi([1, 0]) == (34,) and xi.in_domain([2, 99]) and not xi.in_domain([3, 0])
    a = ap.approximate_catalog_network(sup, 1)
    assert abs(a.network([-2, 1])[0] - 29) <= a.error_bound <= 1


@given(st.lists(st.lists(st.integers(-9, 9), min_size=3, max_size=3), min_size=1, max_size=4))
def test_operator_norms_are_tight_upper_bounds(rows):
    bound, norm = (
        float(operator_norm(Layer.from_dense(rows, [0] * len(rows)))),
        np.linalg.norm(rows, 2),
    )
    assert norm - 1e-12 <= bound <= norm * 1.0001


@given(st.fractions(0, 20), st.fractions(1, 20))
def test_decay_is_controlled(x, r):
    for w in ap.Weight(), ap.Weight.decaying(3), ap.Weight.reciprocal({1: 2, 2: "1/3"}, "1/2"):
        s1, s2 = w.control
        assert s1 * r**s2 * w(r * max(x, 1)) >= w(x)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: ap.lipschitz_catalog(1, r=1)["sin(2x)"], "1-Lipschitz"),
        (lambda: ap.lipschitz_catalog(1, q=2)["x^2"], "whole line"),
        (lambda: ap.lipschitz_catalog(1, q=2)["sin(log(x))"], "whole line"),
        (lambda: ap.lipschitz_catalog(1, r=1)["x + 2"], "kappa_0"),
        (lambda: ap.radial_catalog(5)["pr"], "but not pr"),
        (lambda: ap.CatalogNetwork([([[1]], [0], "pr")], ap.product_catalog(1, 2)), "layer 1"),
        (lambda: ap.proposition_32(2, "1/16", f="cos(x)"), "0 at 0"),
        (lambda: ap.proposition_35(2, "1/10"), "eps <= 1/125"),
        (lambda: en.approximate("sqrt(x1)", [(0, 1)], 1, method="paper"), "Lipschitz"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(en.Error, match=message):
        call()


def test_a_wrong_kappa_is_noticed():
    f = ap.lipschitz_function("sin(x)", r=50)
    xi = ap.CatalogNetwork([([[1]], [0], f)], ap.Catalog([f], (1, 4, 0, 1)))
    with pytest.raises(en.Error, match="kappa allows"):
        ap.approximate_catalog_network(xi, "1/2")
