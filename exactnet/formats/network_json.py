"""The lossless JSON format for networks."""

from __future__ import annotations

import json
from typing import Any

from ..evaluation.layers import Entry, Layer, as_sympy, check_size, is_sympy
from ..kernel.errors import Error, LimitError
from ..networks import Network, activation
from ..networks.formulas import write_formula
from ..networks.values import exact, listed, located

FORMAT, VERSION = "exactnet-network", 1


def write(f: Network) -> str:
    slopes = f.activation.slopes
    entries = [w for layer in f.affine_maps if not layer.rational for w in layer.numerators()]
    entries += filter(is_sympy, slopes or ())
    symbols = sorted({symbol for entry in entries for symbol in entry.free_symbols}, key=str)
    head: dict[str, Any] = {"format": FORMAT, "version": VERSION, "activation": f.activation.name}
    if slopes is not None and f.activation.name != "relu":
        head["activation"] = [write_formula(slope) for slope in slopes]
    if symbols:
        head["symbols"] = {symbol.name: symbol.assumptions0 for symbol in symbols}
    head["architecture"] = f.architecture
    fields = [f'  "{key}": {json.dumps(value, sort_keys=True)}' for key, value in head.items()]
    layers = ",\n".join(f"    {json.dumps(_layer_document(layer))}" for layer in f.affine_maps)
    text = "{\n" + ",\n".join([*fields, f'  "layers": [\n{layers}\n  ]']) + "\n}\n"
    if (entries or slopes is None) and not _same(read(text), f):
        raise Error("a formula in this network would not be read back as it is")
    return text


def _layer_document(layer: Layer) -> dict[str, Any]:
    def text(numerator: Entry) -> str:
        return write_formula(layer.value(numerator))

    rows = [{j: text(row[j]) for j in sorted(row)} for row in layer.weights]
    return {"weights": rows, "bias": [text(bias) for bias in layer.biases]}


def _same(f: Network, g: Network) -> bool:
    """Whether the weights agree, though perhaps only once multiplied out."""
    pairs = [(f.activation.expression, g.activation.expression)]
    for a, b in zip(f.affine_maps, g.affine_maps, strict=True):
        for i in range(a.rows if a != b else 0):
            pairs.append((a.bias(i), b.bias(i)))
            pairs += [(a.weight(i, j), b.weight(i, j)) for j in {*a.weights[i], *b.weights[i]}]
    return all(x == y or (as_sympy(x) - as_sympy(y)).expand() == 0 for x, y in pairs)


def read(text: str) -> Network:
    try:
        document = json.loads(text, parse_float=str, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise Error(f"line {error.lineno}, column {error.colno}: not JSON: {error.msg}") from None
    except RecursionError:
        raise LimitError("the JSON is nested too deeply") from None
    except ValueError:
        raise Error("an integer is too long for JSON: write it as a string") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise Error(f'not a network: expected an object with "format": "{FORMAT}"')
    if document.get("version") != VERSION:
        raise Error(f"the version is {document.get('version')!r}; only {VERSION} can be read")
    _expect_keys(document, {"format", "version", "activation", "architecture", "layers"}, "symbols")
    widths = listed(document["architecture"], "architecture")
    if not all(type(width) is int and width >= 1 for width in widths):
        raise Error("architecture: expected positive integers")
    check_size(sum(widths))
    items = listed(document["layers"], "layers")
    if len(items) != len(widths) - 1:
        raise Error(f"there are {len(items)} layers, but the architecture has {len(widths)} widths")
    reader = _Reader(document.get("symbols", {}))
    layers = []
    for k, item in enumerate(items, 1):
        try:
            layers.append(reader.layer(item, widths[k], widths[k - 1]))
        except Error as error:
            raise located(error, f"layer {k}") from None
    named = document["activation"]
    try:
        slopes = [reader.number(s, "a slope") for s in named] if isinstance(named, list) else None
        function = activation(slopes or named)
    except Error as error:
        raise located(error, "activation") from None
    return Network(layers, function)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise Error(f"the key {key!r} is repeated")
            seen.add(key)
    return result


def _expect_keys(item: Any, keys: set[str], *optional: str) -> None:
    if not isinstance(item, dict):
        raise Error(f"expected an object with the keys {', '.join(sorted(keys))}")
    for key in sorted(keys ^ (item.keys() - set(optional))):
        raise Error(f"the key {key!r} is {'missing' if key in keys else 'unknown'}")


class _Reader:
    """Reads numbers, giving each symbol its stated assumptions."""

    def __init__(self, symbols: Any) -> None:
        if not isinstance(symbols, dict):
            raise Error("symbols: expected an object")
        self.symbols = {}
        for name, assumptions in symbols.items():
            from sympy import Symbol

            try:
                if not all(isinstance(value, bool) for value in assumptions.values()):
                    raise ValueError
                self.symbols[name] = Symbol(name, **assumptions)
            except (AttributeError, TypeError, ValueError):
                raise Error(f"symbols: the assumptions on {name!r} are not valid") from None

    def number(self, text: Any, place: str) -> Entry:
        value = exact(text, place)
        if not is_sympy(value):
            return value
        return value.xreplace({s: self.symbols.get(s.name, s) for s in value.free_symbols})

    def layer(self, item: Any, rows: int, cols: int) -> Layer:
        _expect_keys(item, {"weights", "bias"})
        for key in item:
            if (count := len(listed(item[key], key))) != rows:
                raise Error(f"{key} has {count} entries, but the architecture says {rows}")
        return Layer.from_sparse(
            cols,
            [self.row(row, cols, f"row {i}") for i, row in enumerate(item["weights"], 1)],
            [self.number(bias, f"bias {i}") for i, bias in enumerate(item["bias"], 1)],
        )

    def row(self, row: Any, cols: int, place: str) -> dict[int, Entry]:
        if not isinstance(row, dict):
            if (count := len(listed(row, place))) != cols:
                raise Error(f"{place} has {count} entries, but the architecture says {cols}")
            return {j: self.number(value, place) for j, value in enumerate(row)}
        for key in row:
            if not (key.isdecimal() and len(key) < 20 and key == str(int(key)) and int(key) < cols):
                raise Error(f"{place}: the column {key!r} is not one of 0 to {cols - 1}")
        return {int(key): self.number(value, place) for key, value in row.items()}
