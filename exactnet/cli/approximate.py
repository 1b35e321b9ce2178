"""`exactnet approximate`: a network with a certified error."""

from __future__ import annotations

import argparse
from decimal import ROUND_CEILING, Context
from fractions import Fraction

from ..approximation import approximate
from ..approximation.catalogs import read_count
from ..approximation.compiler import METHODS
from ..approximation.problem import MAX_INPUTS
from ..formats import save
from ..kernel.errors import Error
from .inspect import read_sides
from .report import Report

SHOWN_WIDTHS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("target", help="a formula in x1, x2, ..., or in x[i] and their number d")
    sides = "one for each input, or for all"
    add("--box", nargs="+", action="extend", required=True, metavar="LO:HI", help=sides)
    add("--eps", required=True, metavar="E", help="the largest error allowed")
    add("--inputs", "--dim", type=int, metavar="D", help="the number of inputs, for one LO:HI")
    add("--method", choices=METHODS, default="compact", help="default: compact")
    add("--activation", default="relu", help="relu (the default), tanh, sigmoid, ...")
    add("--save", "--output", "-o", metavar="FILE", help="write the network as .json or .onnx")
    add("--round", choices=("float32", "float64"), help="round the weights and certify again")


def run(args: argparse.Namespace) -> Report:
    box = read_sides(args.box)
    if args.inputs is not None:
        count = read_count(args.inputs, "--inputs", most=MAX_INPUTS)
        box = box if isinstance(box[0], list) else [box] * count
        if len(box) != count:
            raise Error(f"--box has {len(box)} sides, but --inputs is {count}")
    result = approximate(args.target, box, args.eps.strip(), args.method, args.activation)
    if args.save:
        result = save(result, args.save, round=args.round or False)
    elif args.round:
        result = result.rounded(args.round)
    data = {"status": "certified", "target": args.target.strip(), **result.report()}
    widths = list(map(str, data["architecture"]))
    if len(widths) > SHOWN_WIDTHS:
        widths[SHOWN_WIDTHS - 1 : -1] = ["..."]
    rows = {
        "architecture": f"({', '.join(widths)})",
        "params": _above(data["params"]),
        "nonzeros": _above(data["nonzeros"]),
        "error bound": _above(result.error_bound),
        "lipschitz": _above(result.lipschitz_bound),
        "max_weight": _above(result.max_weight),
        "paper's params": _above(result.paper_params),
        "paper's bound": _above(result.paper_bound),
        "saved": args.save,
    }
    return Report("\n".join(f"{name:<16}{text}" for name, text in rows.items() if text), data)


def _above(x: Fraction | int | None) -> str | None:
    """Long numbers are rounded up, so that a bound stays one; --json has them in full."""
    if x is None or (x.denominator == 1 and x < 10**12):
        return None if x is None else f"{x.numerator:,}"
    return f"<= {Context(6, ROUND_CEILING).divide(x.numerator, x.denominator):g}"
