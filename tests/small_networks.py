"""Small networks with small weights, so that hyperplanes often coincide and neurons die."""

from fractions import Fraction
from itertools import pairwise

from hypothesis import strategies as st

from exactnet.networks import Network

WEIGHTS = st.sampled_from([0, 1, -1, 2, -2, 3, Fraction(1, 2), Fraction(-1, 3)])
WIDE_WEIGHTS = st.one_of(WEIGHTS, st.integers(-(2**40), 2**40), st.floats(-4, 4, width=32))
ACTIVATIONS = st.sampled_from(["relu", "relu", (1, Fraction(1, 10)), (1, -1), (-2, 3)])


@st.composite
def networks(draw, inputs, outputs=1, weights=WEIGHTS):
    hidden = draw(st.lists(st.integers(1, 4), min_size=1, max_size=3 if inputs < 3 else 2))
    layers = [
        ([[draw(weights) for _ in range(n)] for _ in range(m)], [draw(weights) for _ in range(m)])
        for n, m in pairwise([inputs, *hidden, outputs])
    ]
    return Network(layers, draw(ACTIVATIONS))


def points(dimension, radius=1):
    coordinate = st.integers(-60, 60).map(lambda n: Fraction(n * radius, 60))
    return st.lists(st.tuples(*[coordinate] * dimension), min_size=5, max_size=5)


def neuron(weight, bias):
    return Network([([[weight]], [bias]), ([[1]], [0])])
