"""`exactnet prove`"""

import argparse
import json
from dataclasses import replace

from ..checker.questions import settle
from ..files import write_atomically
from ..language import parse_claim
from .options import add_context, given_of, scope_of
from .report import Report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("claim", help='a relation, such as "params(max_net(d)) <= 2d^3"')
    add_context(parser)
    parser.add_argument(
        "--certificate", metavar="FILE", help="save the proof for `exactnet verify`"
    )


def run(args: argparse.Namespace) -> Report:
    scope = scope_of(args)
    verdict = settle(parse_claim(args.claim, given_of(args), scope), args.timeout, scope)
    if args.certificate is not None and verdict.certificate is not None:
        write_atomically(args.certificate, json.dumps(verdict.certificate) + "\n")
    elif args.certificate is not None:
        note = f"this verdict has no certificate, so {args.certificate} was not written"
        verdict = replace(verdict, notes=(*verdict.notes, note))
    return Report(str(verdict), verdict.to_json(), verdict.exit_code)
