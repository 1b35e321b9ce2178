from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from network_strategies import networks, numbers, sizes, vectors

import exactnet.networks as en
from exactnet.kernel.errors import Error, LimitError
from exactnet.kernel.sorts import NET
from exactnet.language import prelude

activations = st.sampled_from(["relu", (1, "1/10"), (2, -1)])
TANH = en.Network([([[2]], [1]), ([[3]], [0])], "tanh")


@given(st.data(), activations, sizes)
def test_compositions_compose(data, a, d):
    f, g = data.draw(networks(d, d, activation=a)), data.draw(networks(d, activation=a))
    x = data.draw(vectors(d))
    assert (g @ f)(x) == en.sparse_compose(g, f)(x) == g(f(x))
    assert en.compose(g, f, f)(x) == (g @ en.power(f, 2))(x) == g(f(f(x)))
    assert en.power(f, 0)(x) == en.identity(d, activation=a)(x) == tuple(x)
    assert en.tunnel(d, 4, activation=a)(x) == tuple(x)


@given(st.data(), activations)
def test_networks_side_by_side(data, a):
    f, g = data.draw(networks(activation=a)), data.draw(networks(activation=a))
    x, y = data.draw(vectors(f.inputs)), data.draw(vectors(g.inputs))
    assert en.diagonal(f, g)(x + y) == en.padded_parallel(f, g)(x + y) == f(x) + g(y)
    assert en.parallel(en.pad(f, 3), en.pad(g, 3))(x + y) == f(x) + g(y)


@given(st.data(), activations, numbers)
def test_linear_operations(data, a, c):
    f, g = data.draw(networks(2, 2, activation=a)), data.draw(networks(2, 2, activation=a))
    x = data.draw(vectors(2))

    def step(field, x):
        return tuple(v + c * w for v, w in zip(x, field(x), strict=True))

    assert en.add(f, en.scale(c, g))(x) == tuple(u + c * v for u, v in zip(f(x), g(x), strict=True))
    assert en.fork(f, en.scale_input(f, c))(x) == f(x) + f([c * v for v in x])
    assert en.shift_input(f, [c, 1])(x) == f([x[0] + c, x[1] + 1])
    assert en.euler_net(f, c, 2)(x) == step(f, step(f, x))
    assert en.euler_scheme(c, f, g)(x) == step(g, step(f, x))


@given(st.data(), networks(), st.integers(3, 6))
def test_the_two_paddings(data, f, depth):
    x, sparse, plain = data.draw(vectors(f.inputs)), en.sparse_pad(f, depth), en.pad(f, depth)
    assert (sparse(x), sparse.architecture) == (f(x), plain.architecture)
    assert en.deep_identity(2, depth).nonzeros == 4 * depth
    assert en.tunnel(2, depth).nonzeros == 8 * depth - 8


@pytest.mark.parametrize(
    "shapes, architecture, params",
    [
        ([(1, 1), (1, 1)], (2, 4, 2), 22),
        ([(2, 3, 1), (1, 1)], (3, 5, 4, 2), 54),
        ([(1, 1), (2, 3, 1)], (3, 6, 5, 2), 71),
        ([(2, 3, 1), (1, 4, 4, 1), (3, 2)], (6, 11, 10, 12, 12, 10, 4), 659),
    ],
)
def test_diagonal_counts(shapes, architecture, params):
    f = en.diagonal(*[en.shape(*widths) for widths in shapes])
    assert (f.architecture, f.params) == (architecture, params)


def test_free_symbols_multiply_as_in_sympy():
    A, B, b = (
        sympy.Matrix(sympy.symarray(*spec)) for spec in [("a", (2, 2)), ("b", (2, 2)), ("c", 2)]
    )
    ((rows, bias),) = (en.affine_net(A, b) @ en.affine_net(B, b)).layers
    assert (sympy.Matrix(rows), sympy.Matrix(bias)) == (A * B, A * b + b)


def test_smooth_networks_combine_without_identities():
    value = 3 * sympy.tanh(1)
    assert en.parallel(TANH, TANH)([0, 0]) == (value, value)
    assert en.add(TANH, en.scale(2, TANH))([0]) == (3 * value,)
    assert (TANH @ TANH)([0]) == (3 * sympy.tanh(2 * value + 1),)
    assert en.pad(TANH, 2) == TANH


@pytest.mark.parametrize(
    "build, message",
    [
        (lambda: en.max_net(2) @ en.max_net(3), r"inputs\(g\) is 2 and outputs\(f\) is 1"),
        (lambda: en.parallel(en.max_net(2), en.max_net(3)), r"depth\(f\[j\]\) is 3"),
        (lambda: en.parallel(), "parallel needs"),
        (lambda: en.max_net(0), "d is 0"),
        (lambda: en.max_net(2.5), "max_net: d: expected an integer"),
        (lambda: en.compose(TANH, 3), "compose: f: expected a network, found int"),
        (lambda: en.pad(en.max_net(3), 2), r"L is 2 and depth\(f\) is 3"),
        (lambda: en.interpolant([1, 1], [0, 0]), r"knots\[j\] < knots\[j \+ 1\]"),
        (lambda: TANH @ en.abs_net(), "relu and tanh"),
        (lambda: en.pad(TANH, 3), "tanh has no identity network"),
        (lambda: en.diagonal(TANH, TANH), "tanh has no identity network"),
        (lambda: en.identity(1, activation=(1, -1)), "has no identity network"),
        (lambda: en.sparse_pad(TANH.with_activation((1, 2)), 5), "ReLU alone"),
        (lambda: en.network("max_net(3)", activation="tanh"), "ReLU alone"),
        (lambda: en.network("params(max_net(3))"), "not a network"),
        (lambda: en.network("max_net(d)"), "no value for d"),
        (lambda: en.identity(10**9) @ en.max_net(10**9), r"inputs\(g\) is 1000000000"),
        (lambda: en.network("compose(identity(2), max_net(10^9))"), "inputs"),
    ],
)
def test_errors_name_the_cause(build, message):
    with pytest.raises(Error, match=message):
        build()


def test_measures_of_huge_networks_need_no_weights():
    d = 10**9
    f = en.max_net(d)
    assert (f.params, f.depth, f.inputs, f.width(1)) == (
        (4 * d**3 + 3 * d**2 - 4 * d + 3) // 3,
        d,
        d,
        2 * d - 1,
    )
    assert (en.identity(1) @ f).depth == d + 1
    assert en.identity(d).architecture == (d, 2 * d, d)
    for weights in (lambda: f.layers, lambda: f.affine_maps, lambda: f.architecture):
        with pytest.raises(LimitError):
            weights()


def test_a_users_own_construction(tmp_path):
    (tmp_path / "mine.proof").write_text(
        "define residual(f in Net, c in Real)\n"
        "  requires inputs(f) == outputs(f)\n"
        "  = add(affine_identity(inputs(f)), scale(c, f))\n"
    )
    for activation, value in (("relu", -2), ((1, "1/2"), Fraction(-7, 3))):
        f = en.activation_net(1, activation=activation)
        assert en.network("residual(f, c)", tmp_path / "mine.proof", f=f, c="1/3")([-2]) == (value,)


def test_every_built_in_network_has_a_function():
    definitions = [entry for entry in prelude().entries() if entry.kind == "define"]
    names = {entry.name for entry in definitions if entry.value.term.value.result == NET}
    assert names - set(en.__all__) == {"compose_all", "layers", "max_pair", "relu_identity"}


def test_the_identity_for_unknown_slopes():
    r, s = sympy.symbols("r s", positive=True)
    assert en.generalized_identity(r, s).evaluate([-2, 3]) == [(-2,), (3,)]
