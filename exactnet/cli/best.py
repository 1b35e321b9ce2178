"""`exactnet best`"""

import argparse

from ..prover.best import best_constant
from ..prover.verdict import EXIT_CODES
from .options import add_context, given_of, scope_of
from .report import Report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("claim", help='an inequality, such as "params(max_net(d)) <= C*d^3"')
    parser.add_argument("--constant", default="C", metavar="NAME", help="its unknown (default: C)")
    add_context(parser, timeout=30)


def run(args: argparse.Namespace) -> Report:
    best = best_constant(args.claim, args.constant, given_of(args), args.timeout, scope_of(args))
    return Report(str(best), best.to_json(), EXIT_CODES[best.status])
