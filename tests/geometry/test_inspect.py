import json
from pathlib import Path

import pytest

from exactnet.cli import main
from exactnet.geometry import plot
from exactnet.networks import square_net

SHARED = Path(__file__).parents[3] / "shared" / "networks"


@pytest.fixture
def inspect(capsys):
    def run(*words):
        code = main(["inspect", *map(str, words), "--json"])
        return code, json.loads(capsys.readouterr().out)

    return run


def test_geometry_on_a_box(inspect):
    code, data = inspect("product_approx(1, 1/10)", "--box", "-1:1", "--target", "x1*x2")
    assert (code, data["params"], data["regions"]) == (0, 337, 40)
    assert (data["range"][0]["min"], data["sup_error"]["upper"]) == ("-1", "1/64")


def test_a_line(inspect):
    _, data = inspect("max_net(2)", "--line", "-1,1", "3,1")
    assert data["pieces"]["breakpoints"] == ["1/2"]


@pytest.mark.parametrize("words", [["--box", "1"], ["--box", "1:0"], ["--plot", "a.txt"]])
def test_bad_input(inspect, words):
    code, data = inspect("max_net(2)", *words)
    assert (code, data["status"]) == (2, "error")


def test_pictures(inspect, tmp_path):
    regions, layers = tmp_path / "regions.svg", tmp_path / "layers.svg"
    inspect("max_net(2)", "--box", "-1:1", "--plot", regions, "--plot-architecture", layers)
    assert "4 regions" in regions.read_text() and "13 parameters" in layers.read_text()
    picture = plot(square_net(2), (0, 1), target="x^2")
    assert max(picture.figure.axes[1].lines[0].get_ydata()) == pytest.approx(1 / 64, rel=1e-3)
    assert picture._repr_png_().startswith(b"\x89PNG")


@pytest.mark.skipif(not SHARED.exists(), reason="the public network files are not here")
def test_public_files(inspect):
    _, data = inspect(SHARED / "test_small_vnncomp.onnx", "--box", "-1:1")
    assert (data["range"][0]["min"], data["range"][0]["max"]) == ("61/2", "157/2")
    code, data = inspect(SHARED / "fc_2-2-3.onnx", "--equivalent", SHARED / "fc_2-2-3.nnet")
    assert (code, data["equivalent"]["status"]) == (0, "proved")
