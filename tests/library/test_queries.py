"""The closed forms that `query` gives, letter for letter, each checked on small instances."""

from itertools import product

import pytest

import exactnet as en
from exactnet.evaluation.interpreter import evaluate
from exactnet.language import parse_term, show
from exactnet.prover import queries
from exactnet.prover.queries import NOT_SIMPLIFIED, answer

FITS, SQUARE = "inputs(g) == outputs(f)", "n >= 1, inputs(f) == outputs(f)"
SIZES = [
    ("params(identity(d))", "d >= 1", "4*d^2 + 3*d"),
    ("params(max_net(d))", "d >= 1", "(4*d^3 + 3*d^2 - 4*d + 3)/3"),
    ("params(power(identity(d), n))", "d >= 1, n >= 1", "4*d^2*n + 2*d*n + d"),
    (
        "params(power(identity(d), n))",
        "d >= 1, n >= 0",
        "if n == 0 then d^2 + d else 4*d^2*n + 2*d*n + d",
    ),
    (
        "params(shape(d, repeat(w, L), 1))",
        "d >= 1, w >= 1, L >= 1",
        "w^2*(L - 1) + w*(L + d + 1) + 1",
    ),
    ("max_width(shape(d, repeat(w, L), 1))", "d >= 1, w >= 1, L >= 1", "max(d, w)"),
    ("params(diagonal(repeat(shape(1, 1, 1), n)))", "n >= 1", "8*n^3 - 4*n^2"),
    (
        "params(add(repeat(square_net(k), n)))",
        "n >= 1, k >= 1",
        "16*n^2*(k - 1) + 4*n*(k + 2) + 1",
    ),
    ("max_width(max_net(d))", "d >= 1", "2*d - 1"),
    ("max_width(square_net(k))", "k >= 1", "4"),
    ("max_width(max_tree(d))", "d >= 2", "2*d - floor(d/2)"),
    ("depth(max_tree(d))", "d >= 1", "ceil(log2(d)) + 1"),
    ("depth(max_tree(2^k))", "k in Int, k >= 0", "k + 1"),
    ("width(max_net(d), k)", "d >= 1, 1 <= k <= d", "2*d - 2*k + 1"),
    ("nonzeros(square_net(k))", "k >= 1", "15*k - 5"),
    ("params(tunnel(d, L))", "d >= 1, L >= 2", "4*d^2*(L - 1) + d*(2*L - 1)"),
    ("params(one_norm_net(d))", "d >= 1", "2*d^2 + 4*d + 1"),
    (
        "params(square_approx(r, eps))",
        "r > 0, eps > 0",
        "72*max(ceil(log(r^2/eps, 4)) - 1, 1) - 47",
    ),
    ("sum(j^2, j, 1, n)", "n >= 0", "n*(n + 1)*(2*n + 1)/6"),
    ("sum(q^j, j, 0, n)", "n >= 0, q != 1", "(q^(n + 1) - 1)/(q - 1)"),
    ("sum(j*2^j, j, 1, n)", "n >= 0", "2^(n + 1)*(n - 1) + 2"),
    ("sum(1/(j*(j + 1)), j, 1, n)", "n >= 1", "n/(n + 1)"),
    ("prod(1 + 1/j, j, 1, n)", "n >= 1", "n + 1"),
    ("prod(j, j, 1, n)", "n >= 0", "factorial(n)"),
    ("binomial(n, 2)", "n >= 0", "n*(n - 1)/2"),
    ("(x^2 - 1)/(x - 1)", "x > 1", "x + 1"),
    ("sum(1/j, j, 1, 30)", "", "9304682830147/2329089562800"),
    ("log2(1024)", "", "10"),
    ("sqrt(8)*sqrt(2) + exp(log(3))", "", "7"),
    ("factorial(30)/factorial(28)", "", "870"),
    ("realize(square_net(3), [1/3])", "", "[11/96]"),
]
NETWORKS = [
    (
        "params(sparse_compose(g, f))",
        FITS,
        "params(f) + params(g) + inputs(g)*(width(f, depth(f) - 1) + width(g, 1) + 1)",
    ),
    ("neurons(pad(f, L))", "L >= depth(f)", "neurons(f) + 2*outputs(f)*(L - depth(f))"),
    ("max_width(pad(f, L))", "L > depth(f)", "max(max_width(f), 2*outputs(f))"),
    (
        "params(parallel(repeat(f, n)))",
        "n >= 1",
        "n^2*params(f) + n*(n - 1)*(inputs(f) - neurons(f))",
    ),
    ("max_width(parallel(repeat(f, n)))", "n >= 1", "n*max_width(f)"),
    ("max_width(compose(repeat(f, n)))", SQUARE, "max_width(f)"),
    ("params(scale(c, f))", "", "params(f)"),
    (
        "outputs(fork(f, g))",
        "inputs(f) == inputs(g), depth(f) == depth(g)",
        "outputs(f) + outputs(g)",
    ),
    ("params(max_tree(10^9))", "", "3000000003012433912"),
]


@pytest.mark.parametrize(("expression", "given", "expected"), SIZES + NETWORKS)
def test_closed_form(expression, given, expected):
    value, verdict = answer(expression, given, timeout=60)
    assert (verdict.status, show(value)) == ("proved", expected)


@pytest.mark.parametrize(("expression", "given", "expected"), SIZES)
def test_evaluation_agrees(expression, given, expected):
    variables, hypotheses, term = parse_term(f"{expression} == ({expected})", given)
    cases = product((1, 2, 3), repeat=len(variables))
    points = [dict(zip(variables, case, strict=True)) for case in cases]
    points = [at for at in points if all(evaluate(part, at) for part in hypotheses)]
    assert points and all(evaluate(term, at) for at in points)


@pytest.mark.parametrize("expression", ["sum(1/k, k, 1, n)", "params(max_tree(n))"])
def test_no_simpler_form_is_said_so(expression):
    value, verdict = answer(expression, "n >= 1", timeout=60)
    assert show(value) == expression and NOT_SIMPLIFIED in verdict.notes


def test_a_wrong_guess_is_dropped(monkeypatch):
    monkeypatch.setattr(queries, "guessed", lambda *_: parse_term("2").term)
    value, _ = answer("sum(1/k, k, 1, n)", "n >= 1", timeout=60)
    assert show(value) == "sum(1/k, k, 1, n)"


def test_huge_networks_are_measured_unbuilt():
    def tree(d):
        return [1] if d == 1 else [2 * d - d // 2, *tree((d + 1) // 2)]

    widths = [10**9, *tree(10**9)]
    f = en.max_tree(10**9)
    assert (f.depth, f.neurons, f.max_width) == (len(widths) - 1, sum(widths), max(widths))
    assert f.params == en.shape(*widths).params
    n = 10**6
    assert en.diagonal(*[en.shape(1, 1, 1)] * n).params == 4 * (2 * n**3 - n**2)
