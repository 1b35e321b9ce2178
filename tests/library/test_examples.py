"""The constructions in proofs/examples, built from the files that prove their counts."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactnet as en
from exactnet.language import PROOFS

SORTING = PROOFS / "examples" / "sorting.proof"
RESIDUAL = PROOFS / "examples" / "residual.proof"

numbers = st.fractions(-5, 5, max_denominator=4)


def vectors(n):
    return st.lists(numbers, min_size=n, max_size=n)


def layers(rows, cols):
    return st.tuples(st.lists(vectors(cols), min_size=rows, max_size=rows), vectors(rows))


def applied(layer, x):
    return [
        sum(w * v for w, v in zip(row, x, strict=True)) + b for row, b in zip(*layer, strict=True)
    ]


def written(layer):
    return "dense({}, {})".format(*[_listed(part) for part in layer])


def _listed(value):
    return str(value) if isinstance(value, Fraction) else f"[{', '.join(map(_listed, value))}]"


@pytest.mark.parametrize("d", range(1, 8))
def test_the_sorting_network_sorts(d):
    f = en.network("sorting_net(d)", SORTING, d=d)
    assert f.architecture == (d, *[2 * d] * d, d)
    assert f.params == 4 * d**3 + 2 * d**2 + d
    # A comparator network that sorts all lists of two values sorts every list.
    points = [[Fraction(7, 3) if n >> i & 1 else -2 for i in range(d)] for n in range(2**d)]
    points.append([Fraction((-1) ** i * (d - i), 3) for i in range(d)])
    assert f.evaluate(points) == [tuple(sorted(x)) for x in points]


@given(st.integers(1, 3), st.integers(1, 3), st.data())
def test_the_residual_block_adds_its_input(d, h, data):
    inner, outer, x = data.draw(st.tuples(layers(h, d), layers(d, h), vectors(d)))
    f = en.network(f"residual({written(inner)}, {written(outer)})", RESIDUAL)
    change = applied(outer, [max(v, 0) for v in applied(inner, x)])
    assert f(x) == tuple(v + step for v, step in zip(x, change, strict=True))
    assert f.params == h * (d + 1) + d * (h + 1) + 4 * d**2 + 2 * d
    assert f.nonzeros == en.Network([inner, outer]).nonzeros + 4 * d
