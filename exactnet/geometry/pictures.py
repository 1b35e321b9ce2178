"""Pictures. They are drawn in floats, from exact results."""

from __future__ import annotations

from io import BytesIO
from math import atan2, isfinite
from os import PathLike
from pathlib import Path
from typing import Any

from flint import fmpq

from ..evaluation.layers import Layer
from ..files import write_atomically
from ..kernel.errors import Error, LimitError
from ..networks.network import Network
from ..networks.values import is_collection, listed
from .cells import cells
from .domains import checked, read_domain, restrict
from .formulas import Formula
from .lines import pieces
from .progress import MAX_REGIONS
from .targets import input_variables, read_formula

MAX_DRAWN_LAYERS = 300
DRAWN_NEURONS, MARKED_BREAKPOINTS, SAMPLES, PIXELS = 40, 150, 1500, 200
BLUE, RED, GREY, AMBER = "#2166ac", "#b2182b", "#555555", "#f4a340"


class Picture:
    """Shows itself in Jupyter. `figure` is the matplotlib figure."""

    def __init__(self, width: float, height: float) -> None:
        from matplotlib.figure import Figure

        self.figure = Figure(figsize=(width, height), dpi=120, layout="constrained")

    def _rendered(self, kind: str) -> bytes:
        buffer = BytesIO()
        self.figure.savefig(buffer, format=kind)
        return buffer.getvalue()

    def _repr_png_(self) -> bytes:
        return self._rendered("png")

    def save(self, path: str | PathLike[str]) -> None:
        kind = Path(path).suffix.lower().removeprefix(".")
        if kind not in ("png", "svg", "pdf"):
            raise Error(f"{path}: a picture's name must end in .png, .svg or .pdf")
        write_atomically(path, self._rendered(kind))


def plot(
    f: Network,
    box: Any = None,
    *,
    target: Any = None,
    origin: Any = None,
    directions: Any = None,
    constraints: Any = None,
    limit: int = MAX_REGIONS,
) -> Picture:
    """With one free input, the graph and its error against `target`; with two, the regions."""
    f = restrict(f, origin, directions)
    domain = read_domain(f.inputs, box, constraints)
    labels = [f"{'x' if directions is None else 't'}{i + 1}" for i in domain.free]
    if len(labels) not in (1, 2):
        raise Error(
            f"a picture needs one or two free inputs, not {len(labels)}; give a line or plane"
        )
    targets = listed(target, "the target") if is_collection(target) else [target]
    formulas = [
        Formula(read_formula(part, f.inputs), input_variables(f.inputs))
        for part in ([] if target is None else targets)
    ]
    if formulas and len(formulas) != f.outputs:
        raise Error(f"the network has {f.outputs} outputs, but the target has {len(formulas)}")
    try:
        if len(labels) == 1:
            return _graph(f, domain, formulas, labels[0], limit)
        return _map(f, domain, formulas, labels, limit)
    except OverflowError:
        raise Error("the values are too large to draw") from None


def _float(x: Any) -> float:
    if getattr(x, "free_symbols", None):
        raise Error("a picture needs weights that are numbers, not symbols")
    return float(x)


def _sample(formula: Formula, point: list[Any]) -> float:
    value = formula.at([fmpq(*_float(x).as_integer_ratio()) for x in point])
    return float("nan") if value is None else float(value.middle)


def _graph(f: Network, domain: Any, formulas: list[Formula], label: str, limit: int) -> Picture:
    import numpy as np

    line = pieces(domain.reduce(f), [domain.interval], limit=limit)
    knots = [_float(x) for x in line.breakpoints]
    lo, hi = map(_float, line.interval)
    known = [x for x in (lo, *knots, hi) if isfinite(x)] or [0.0]
    margin = (known[-1] - known[0]) / 5 or 1
    lo, hi = lo if isfinite(lo) else known[0] - margin, hi if isfinite(hi) else known[-1] + margin
    xs = np.union1d(knots, np.linspace(lo, hi, SAMPLES if formulas else 2))
    slopes, intercepts = (
        np.vectorize(_float)(np.array(table, object)).reshape(len(line), -1)
        for table in (line.slopes, line.intercepts)
    )
    owner = np.searchsorted(knots, xs)
    values = slopes[owner] * xs[:, None] + intercepts[owner]
    picture = Picture(7, 5.5 if formulas else 4)
    axes = picture.figure.subplots(1 + bool(formulas), sharex=True, squeeze=False)[:, 0]
    marks = list(np.searchsorted(xs, knots)) if len(knots) <= MARKED_BREAKPOINTS else []
    for k, ys in enumerate(values.T):
        name = "network" if f.outputs == 1 else f"output {k + 1}"
        axes[0].plot(xs, ys, marker="o", markersize=3.5, markevery=marks, label=name)
        if formulas:
            wanted = np.array([_sample(formulas[k], domain.lift([x])) for x in xs])
            axes[0].plot(xs, wanted, "--", color=GREY, linewidth=1, label=None if k else "target")
            axes[1].plot(xs, ys - wanted, linewidth=1)
            axes[1].set_ylabel("network − target")
    axes[0].set_title(f"{len(knots):,} breakpoint{'s' * (len(knots) != 1)}")
    if formulas or 1 < f.outputs <= 10:
        axes[0].legend()
    axes[-1].set_xlabel(label)
    for each in axes:
        each.grid(alpha=0.25)
    return picture


def _map(
    f: Network, domain: Any, formulas: list[Formula], labels: list[str], limit: int
) -> Picture:
    from matplotlib.collections import PolyCollection
    from matplotlib.colors import CenteredNorm

    if domain.shape.directions:
        raise Error("a picture of regions needs a bounded box")
    outlines = [_outline(cell.corners) for cell in cells([f], domain, limit)]
    border = _outline(domain.shape.corners)
    extent: Any = [end(xs) for xs in zip(*border, strict=True) for end in (min, max)]
    picture = Picture(6.6, 5.5)
    axes = picture.figure.subplots()
    style: Any = {"cmap": "RdBu_r", "norm": CenteredNorm()} if formulas else {}
    shades = _shades(f, domain, formulas[:1], extent)
    image = axes.imshow(shades, extent=extent, origin="lower", aspect="auto", **style)
    width, colour = min(0.8, 12 / len(outlines) ** 0.5), GREY if formulas else "white"
    axes.add_collection(PolyCollection(outlines, fc="none", ec=colour, lw=width))
    title = f"{len(outlines):,} region{'s' * (len(outlines) != 1)}"
    axes.set(xlabel=labels[0], ylabel=labels[1], title=title)
    shown = ("output 1" if f.outputs > 1 else "network") + " − target" * bool(formulas)
    picture.figure.colorbar(image, label=shown)
    return picture


def _outline(corners: list[list[fmpq]]) -> list[tuple[float, float]]:
    points = [(float(x), float(y)) for x, y in corners]
    u, v = (sum(xs) / len(xs) for xs in zip(*points, strict=True))
    return sorted(points, key=lambda point: atan2(point[1] - v, point[0] - u))


def _shades(f: Network, domain: Any, formulas: list[Formula], extent: list[float]) -> Any:
    """The first output, less its target, at the centre of each pixel; nan outside the domain."""
    import numpy as np

    steps = (np.arange(PIXELS) + 0.5) / PIXELS
    grid = np.meshgrid(*[lo + (hi - lo) * steps for lo, hi in (extent[:2], extent[2:])])
    points = values = np.stack(grid, axis=-1).reshape(-1, 2)
    r, s = map(float, f.slopes("a picture"))
    for k, (rows, bias) in enumerate(domain.reduce(f).layers):
        values = values * np.where(values > 0, r, s) if k else values
        values = values @ np.array(rows, float).T + np.array(bias, float)
    shades = values[:, 0]
    for wall in domain.walls:
        shades[points @ np.array(wall[:2], float) + float(wall[2]) < 0] = np.nan
    for formula in formulas:
        shades -= [_sample(formula, domain.lift(point)) for point in points]
    return shades.reshape(PIXELS, PIXELS)


def plot_architecture(f: Network) -> Picture:
    """A column of neurons for each layer, and a line for each nonzero weight: red if negative.

    Neurons that only pass a value on, as in an identity network, are white and their lines grey.
    """
    from matplotlib.collections import LineCollection

    if checked(f).depth > MAX_DRAWN_LAYERS:
        raise LimitError(f"a picture has room for {MAX_DRAWN_LAYERS} layers, not {f.depth:,}")
    heights = [_column(width) for width in f.architecture]
    idle = [set(), *map(_idle, f.affine_maps, f.affine_maps[1:]), set()]
    segments, colours = [], []
    for k, layer in enumerate(f.affine_maps):
        for i, y in heights[k + 1].items():
            for j in layer.weights[i].keys() & heights[k].keys():
                weight = layer.weights[i][j]
                negative = weight < 0 if layer.rational else weight.is_negative
                segments.append([(k, heights[k][j]), (k + 1, y)])
                waiting = (j in idle[k] or k == 0) and (i in idle[k + 1] or k + 1 == f.depth)
                colours.append("silver" if waiting and f.depth > 1 else RED if negative else BLUE)
    tallest = max(map(len, heights))
    picture = Picture(min(2 + f.depth, 16), min(1.8 + 0.3 * tallest, 8))
    axes = picture.figure.subplots()
    faintness = min(0.8, max(0.1, 120 * f.depth / (len(segments) + 1)))
    axes.add_collection(LineCollection(segments, colors=colours, linewidths=0.7, alpha=faintness))
    for k, (column, width) in enumerate(zip(heights, f.architecture, strict=True)):
        size = min(80, 1800 / tallest, 3000 / f.depth)
        fills = [GREY if k in (0, f.depth) else "white" if i in idle[k] else AMBER for i in column]
        axes.scatter([k] * len(column), list(column.values()), size, fills, ec="black", zorder=2)
        if width > len(column):
            axes.text(k, 0, "⋮", ha="center", va="center", backgroundcolor="white")
    axes.set_xticks(range(f.depth + 1), list(map(str, f.architecture)))
    axes.set(yticks=[], xlabel="neurons in each layer", title=f"{f.params:,} parameters")
    axes.margins(0.04, 0.08)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return picture


def _idle(layer: Layer, following: Layer) -> set[int]:
    """Neighbours a(u), a(-u) of which the next layer uses only the difference."""
    found: set[int] = set()
    for i in _column(layer.rows):
        if i + 1 < layer.rows and i not in found and layer.biases[i] == -layer.biases[i + 1]:
            opposite = layer.weights[i] == {j: -w for j, w in layer.weights[i + 1].items()}
            if opposite and all(row.get(i, 0) == -row.get(i + 1, 0) for row in following.weights):
                found |= {i, i + 1}
    return found


def _column(width: int) -> dict[int, float]:
    """The height of each drawn neuron. A wide layer shows its two ends."""
    if width <= DRAWN_NEURONS:
        return {i: (width - 1) / 2 - i for i in range(width)}
    half = DRAWN_NEURONS // 2
    top = {i: half + 1.0 - i for i in range(half)}
    return top | {width - 1 - i: -height for i, height in top.items()}
