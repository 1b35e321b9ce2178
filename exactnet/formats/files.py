"""Loading and saving networks, in the format that the file's suffix names."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from ..files import read_bytes, read_text, write_atomically
from ..kernel.errors import Error
from ..networks import Network
from ..networks.conversions import FLOAT_FORMATS, rounded
from ..networks.values import located
from . import network_json, nnet


def load(path: str | PathLike[str], *, normalize: bool = False) -> Network:
    """Read a .json, .onnx or .nnet file, with each number at its exact value.

    A .nnet file's means and ranges are applied only with `normalize`. Inputs are never clipped.
    """
    suffix = _suffix(path, ".json", ".onnx", ".nnet")
    if normalize and suffix != ".nnet":
        raise Error(f"{path}: only a .nnet file has a normalization")
    if suffix == ".onnx":
        from . import onnx_reader

        data = read_bytes(path)
        with _naming(path):
            return onnx_reader.read(data, str(Path(path).parent))
    text = read_text(path)
    with _naming(path):
        return nnet.read(text, normalize) if suffix == ".nnet" else network_json.read(text)


def save(f: Any, path: str | PathLike[str], *, round: str | bool = False) -> Any:
    """Write a network or an approximation as .json or .onnx, and return what the file holds.

    Nothing is rounded unless `round` is "float32" (or True) or "float64". A rounded approximation
    is certified again, and nothing is written if that fails.
    """
    suffix = _suffix(path, ".json", ".onnx")
    if not isinstance(getattr(f, "network", f), Network):
        raise Error(f"save: expected a network or an approximation, found {type(f).__name__}")
    dtype = "float32" if round is True else round or None
    if dtype not in (None, *FLOAT_FORMATS):
        raise Error(f'save: round is {round!r}, but must be "float32" or "float64"')
    with _naming(path):
        if suffix == ".onnx":
            from . import onnx_writer

            f = onnx_writer.expressible(f) if isinstance(f, Network) else f
        if dtype is not None:
            f = rounded(f, dtype) if isinstance(f, Network) else f.rounded(dtype)
        network = getattr(f, "network", f)
        data = (
            onnx_writer.write(network, dtype) if suffix == ".onnx" else network_json.write(network)
        )
    write_atomically(path, data)
    return f


def _suffix(path: str | PathLike[str], *known: str) -> str:
    if not isinstance(path, str | PathLike):
        raise Error(f"expected a file's path, found {type(path).__name__}")
    suffix = Path(path).suffix.lower()
    if suffix not in known:
        raise Error(f"{path}: the name must end in {' or '.join(known)}")
    return suffix


@contextmanager
def _naming(path: str | PathLike[str]) -> Iterator[None]:
    try:
        yield
    except Error as error:
        raise located(error, path) from None
