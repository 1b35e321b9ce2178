import json
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from network_strategies import networks

from exactnet.formats import load, save
from exactnet.kernel.errors import Error, LimitError
from exactnet.networks import Network

NNET = """// a comment
2,2,1,2,
2,2,1,
0,
-1,-1,
1,1,
1,2,10,
2,4,3,
0.1,1e-1,
-1,2,
0,
0.5,
1,1,
-2,
"""
DOCUMENT = {
    "format": "exactnet-network",
    "version": 1,
    "activation": "relu",
    "architecture": [2, 1],
    "layers": [{"weights": [[0.1, "1/3"]], "bias": [2]}],
}


def loaded(folder, name, text, **options):
    (folder / name).write_bytes(text.encode())
    return load(folder / name, **options)


@given(networks(), st.sampled_from(["relu", (1, "1/10"), "gelu", "x*exp(-x^2)"]))
def test_json_round_trip(tmp_path, f, activation):
    f = f.with_activation(activation)
    save(f, tmp_path / "f.json")
    assert load(tmp_path / "f.json") == f


def test_json_keeps_formulas_assumptions_and_long_numbers(tmp_path):
    a, b = sympy.Symbol("a", positive=True), sympy.Symbol("b")
    first = [[sympy.sqrt(2), a / b], [sympy.log(3), sympy.pi * sympy.E]], [0, Fraction(1, 7**6000)]
    f = Network([first, ([[3**10000, 1]], [0])], (1, a))
    save(f, tmp_path / "f.json")
    assert load(tmp_path / "f.json") == f


def test_json_by_hand(tmp_path):
    assert loaded(tmp_path, "f.json", json.dumps(DOCUMENT))([1, 1]) == (Fraction(73, 30),)


@pytest.mark.parametrize(
    "change, message",
    [
        ({"version": 2}, "version is 2"),
        ({"format": 1}, "not a network"),
        ({"activaton": "tanh"}, "'activaton' is unknown"),
        ({"activation": "tahn"}, "unknown activation"),
        ({"architecture": [3, 1]}, "layer 1: row 1 has 2 entries"),
        ({"architecture": [10**9, 1]}, "more than"),
        ({"layers": [{"weights": [{"2": 1}], "bias": [0]}]}, "column '2'"),
        ({"layers": [{"weights": [{}], "bias": [float("nan")]}]}, "bias 1: expected a finite"),
        ({"layers": [{"weights": [{}], "bias": ["__import__('os')"]}]}, "bias 1"),
        ({"layers": [{"weights": [{}]}]}, "'bias' is missing"),
        ({"symbols": {"a": {"positive": True, "negative": True}}}, "assumptions on 'a'"),
    ],
)
def test_bad_json(tmp_path, change, message):
    with pytest.raises(Error, match=f"f.json: .*{message}"):
        loaded(tmp_path, "f.json", json.dumps(DOCUMENT | change))


def test_nnet(tmp_path):
    f = loaded(tmp_path, "f.nnet", NNET)
    assert f([1, 1]) == (Fraction(-3, 10),)
    assert load(tmp_path / "f.nnet", normalize=True)([3, 6]) == (Fraction(91, 10),)
    typed = "\ufeff" + NNET.replace(",\n", "\r\n\r\n").replace(",", ",\t")
    assert loaded(tmp_path, "F.NNET", typed) == f


@pytest.mark.parametrize(
    "text, message",
    [
        (NNET[:-4], "ends before bias 1 of layer 2"),
        (NNET + "1,\n", "line 15: there is more"),
        (NNET.replace("-1,2,", "-1,"), "line 10: expected 2 numbers in row 2 of layer 1"),
        (NNET.replace("0.5", "nan"), "line 12: expected a number"),
        (NNET.replace("\n2,2,1,\n", "\n3,2,1,\n"), "line 3: the layer sizes run from 3"),
    ],
)
def test_bad_nnet(tmp_path, text, message):
    with pytest.raises(Error, match=message):
        loaded(tmp_path, "f.nnet", text)


@pytest.mark.parametrize(
    "old, new", [("\n2,2,1,\n", "\n2,1000000000,1,\n"), ("0.5", "1e999999999")]
)
def test_nnet_limits(tmp_path, old, new):
    with pytest.raises(LimitError):
        loaded(tmp_path, "f.nnet", NNET.replace(old, new))


@given(st.data(), st.sampled_from([("f.nnet", NNET), ("f.json", json.dumps(DOCUMENT))]))
def test_a_cut_off_file_is_refused(tmp_path, data, sample):
    name, text = sample
    with pytest.raises(Error):
        loaded(tmp_path, name, text[: data.draw(st.integers(0, len(text) - 4))])
