"""`exactnet inspect`: a network's measures, and its exact geometry on a box, a line or a plane."""

from __future__ import annotations

import argparse
import re
from typing import Any

from .. import geometry, networks
from ..formats import load
from ..geometry.cells import cells
from ..geometry.domains import Domain, read_domain
from ..geometry.extrema import read_width
from ..geometry.numbers import approximately, shown
from ..geometry.progress import MAX_REGIONS
from ..geometry.ranges import is_euclidean, ranges_over, steepest
from ..kernel.errors import Error
from ..language import standard
from ..networks import Network
from .report import Report

MEASURES = ("depth", "params", "neurons", "max_width", "nonzeros")
LONGEST_NUMBER, SHOWN_ITEMS = 24, 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("network", help="a .json, .onnx or .nnet file, or an expression such as 'max_net(3)'")
    add("--box", nargs="+", action="extend", metavar="LO:HI", help="one for each input, or for all")
    add("--where", action="append", metavar="CONSTRAINT", help="such as 'x1 + x2 <= 1'")
    add(
        "--line", nargs=2, metavar=("A", "B"), help="from A (t1 = 0) to B (t1 = 1), such as 0,0 1,2"
    )
    add("--plane", nargs=3, metavar=("P", "U", "V"), help="P + t1 U + t2 V; --box is then for t")
    add(
        "--norm", default="2", choices=("2", "inf"), help="for the Lipschitz constant and the error"
    )
    add("--target", action="append", metavar="FORMULA", help="in x1, x2, ...; one for each output")
    add("--weight", metavar="FORMULA", help="multiplies the error")
    add("--width", help="of an enclosure, where an answer is not exact")
    add("--equivalent", metavar="NETWORK", help="compare with this network; exit 1 if they differ")
    add("--plot", metavar="FILE", help="draw the graph, the regions, or with no box the layers")
    add("--plot-architecture", metavar="FILE", help="draw the layers (.png, .svg or .pdf)")
    add("--max-regions", type=int, default=MAX_REGIONS, metavar="N", help="stop past N regions")


def run(args: argparse.Namespace) -> Report:
    f = _network(args.network)
    data: dict[str, Any] = {"architecture": list(f.architecture), "activation": str(f.activation)}
    data |= {name: getattr(f, name) for name in MEASURES} | {"max_weight": shown(f.max_weight)}
    rows = [("architecture", shown(f.architecture)), ("activation", str(f.activation))]
    rows += [*[(name, data[name]) for name in MEASURES], ("max_weight", _brief(f.max_weight))]
    if args.weight and not args.target:
        raise Error("--weight needs --target")
    chart = _chart(args)
    restricted = geometry.restrict(f, **chart)
    box = read_sides(args.box) if args.box else [0, 1] if chart["directions"] else None
    options = {"constraints": args.where, "limit": args.max_regions}
    has_domain, code = box is not None or bool(args.where), 0
    if args.equivalent:
        other = geometry.restrict(_network(args.equivalent), **chart)
        verdict = geometry.equivalent(restricted, other, box, **options)
        data["equivalent"], code = verdict.to_json(), verdict.exit_code
        rows.append(("equivalent", str(verdict)))
    elif has_domain:
        rows += _geometry(restricted, read_domain(restricted.inputs, box, args.where), args, data)
    if args.target:
        asked = {"weight": args.weight, "width": args.width, "norm": args.norm}
        error = geometry.sup_error(restricted, args.target, box, **asked, **options)
        data["sup_error"] = error.to_json()
        rows.append(("sup error", _extremum(error)))
    if args.plot and (has_domain or args.target):
        geometry.plot(f, box, target=args.target, **chart, **options).save(args.plot)
    elif args.plot:
        geometry.plot_architecture(f).save(args.plot)
    if args.plot_architecture:
        geometry.plot_architecture(f).save(args.plot_architecture)
    rows += [("picture", path) for path in (args.plot, args.plot_architecture) if path]
    return Report("\n".join(f"{name:<14}{value}" for name, value in rows), data, code)


def _network(text: str) -> Network:
    is_expression = text.rstrip().endswith(")") or standard().constant(text) is not None
    return networks.network(text) if is_expression else load(text)


def _items(text: str) -> list[str]:
    """Split at the commas outside brackets."""
    return [item.strip() for item in re.split(r",(?![^()]*\))", text)]


def read_sides(texts: list[str]) -> list[Any]:
    sides = [side.split(":") for text in texts for side in _items(text)]
    for side in sides:
        if len(side) != 2:
            raise Error(f"--box: expected LO:HI, found {':'.join(side)!r}")
    ends = [[end.strip() or None for end in side] for side in sides]
    return ends[0] if len(ends) == 1 else ends


def _chart(args: argparse.Namespace) -> dict[str, Any]:
    if args.line and args.plane:
        raise Error("give --line or --plane, not both")
    origin, *directions = map(_items, args.line or args.plane or [""])
    if args.line:
        if len(origin) != len(directions[0]):
            raise Error(f"--line: the ends have {len(origin)} and {len(directions[0])} coordinates")
        directions = [[f"({b}) - ({a})" for a, b in zip(origin, directions[0], strict=True)]]
    return {"origin": origin if directions else None, "directions": directions or None}


def _geometry(f: Network, domain: Domain, args: Any, data: dict[str, Any]) -> list[tuple[str, Any]]:
    found = list(cells([f], domain, args.max_regions))
    rows: list[tuple[str, Any]] = [("pieces" if domain.dimension == 1 else "regions", len(found))]
    data["regions"] = len(found)
    if len(domain.free) == 1:
        line = geometry.pieces(domain.reduce(f), [domain.interval], limit=args.max_regions)
        data["pieces"] = line.to_json()
        rows.append(("breakpoints", _brief(line.breakpoints)[1:-1] or "none"))
    ranges = ranges_over(found, f.outputs)
    data["range"] = [each.to_json() for each in ranges]
    for k, each in enumerate(ranges, 1):
        ends = f"{_brief(each[0])} {_place(each.argmin)} to {_brief(each[1])} {_place(each.argmax)}"
        rows.append(("range" if f.outputs == 1 else f"range {k}", ends))
    constant = steepest(found, is_euclidean(args.norm), read_width(args.width or "1e-12"))
    data["lipschitz"] = {"norm": args.norm, **constant.to_json()}
    return [*rows, ("lipschitz", _extremum(constant))]


def _brief(x: Any) -> str:
    """Long numbers are rounded, and marked as rounded; --json has them in full."""
    if isinstance(x, tuple | list):
        return f"({', '.join([*map(_brief, x[:SHOWN_ITEMS])] + ['...'] * (len(x) > SHOWN_ITEMS))})"
    if len(text := shown(x)) <= LONGEST_NUMBER or getattr(x, "free_symbols", None):
        return text
    return f"~{approximately(x)}"


def _place(point: Any) -> str:
    return "at infinity" if point is None else f"at {_brief(point)}"


def _extremum(found: geometry.Extremum) -> str:
    if found.exact:
        return f"{_brief(found.lower)} {_place(found.point)}"
    return f"{found.enclosure_text()} {_place(found.point)}"
