"""`exactnet prove`"""

import argparse
import json
from dataclasses import replace
from typing import Any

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
    parser.add_argument("--coq", metavar="FILE", help="save the proof for Coq, such as Claim.v")


def run(args: argparse.Namespace) -> Report:
    scope = scope_of(args)
    verdict = settle(parse_claim(args.claim, given_of(args), scope), args.timeout, scope)
    notes = list(verdict.notes)
    for path, save in ((args.certificate, _save_json), (args.coq, _save_coq)):
        if path is not None and verdict.certificate is not None:
            notes += save(verdict.certificate, path)
        elif path is not None:
            notes.append(f"this verdict has no certificate, so {path} was not written")
    verdict = replace(verdict, notes=tuple(notes))
    return Report(str(verdict), verdict.to_json(), verdict.exit_code)


def _save_json(certificate: dict[str, Any], path: str) -> list[str]:
    write_atomically(path, json.dumps(certificate) + "\n")
    return []


def _save_coq(certificate: dict[str, Any], path: str) -> list[str]:
    from ..formats.coq import Export  # a plain `prove` does not pay for these
    from .coq import save

    return save(Export(certificate), path)
