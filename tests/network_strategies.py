"""Random small networks, and a plain evaluator to compare with."""

from fractions import Fraction
from itertools import pairwise

from hypothesis import strategies as st

from exactnet.networks import Network

numbers = st.sampled_from([Fraction(p, q) for p in (0, 1, -1, 2, -3, 5) for q in (1, 2, 3)])
sizes = st.integers(1, 3)


def vectors(n):
    return st.lists(numbers, min_size=n, max_size=n)


def pairs(rows, cols):
    return st.tuples(st.lists(vectors(cols), min_size=rows, max_size=rows), vectors(rows))


@st.composite
def networks(draw, inputs=None, outputs=None, depth=None, activation="relu"):
    hidden = [draw(sizes) for _ in range((depth or draw(sizes)) - 1)]
    widths = [inputs or draw(sizes), *hidden, outputs or draw(sizes)]
    return Network([draw(pairs(rows, cols)) for cols, rows in pairwise(widths)], activation)


def realize(layers, x, activation=lambda v: max(v, 0)):
    for k, (rows, bias) in enumerate(layers):
        x = [activation(v) for v in x] if k else x
        x = [
            sum(w * v for w, v in zip(row, x, strict=True)) + b
            for row, b in zip(rows, bias, strict=True)
        ]
    return tuple(x)
