"""`exactnet verify`"""

import argparse
import json
from textwrap import indent
from time import perf_counter
from typing import Any

from ..files import read_text
from ..kernel.errors import Error, LimitError
from ..language import show, show_given
from ..prover.certificates import axiom_names, verify
from ..prover.verdict import EXIT_CODES, FLAGGED
from .report import Report

MAX_POSITION_DIGITS = 18  # a certificate's JSON integers are only positions and precisions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a certificate")
    parser.add_argument(
        "--assume",
        action="store_true",
        help="grant the listed users' axioms, geometric facts and new meanings of built-in names",
    )


def run(args: argparse.Namespace) -> Report:
    if len(args.files) == 1:
        return _report(args.files[0], args.assume)
    start, reports = perf_counter(), []
    for path in args.files:
        try:
            reports.append(_report(path, args.assume))
        except Error as error:
            data = {"status": "error", "error": str(error)}
            reports.append(Report(f"error: {error}", data, EXIT_CODES["error"]))
    seconds, codes = perf_counter() - start, [report.code for report in reports]
    total = f"{codes.count(0)} of {len(codes)} certificates verified in {seconds:.2f} s"
    results = [{"file": path, **x.data} for path, x in zip(args.files, reports, strict=True)]
    return Report(
        "\n".join([*[report.text for report in reports], total]),
        {"results": results, "seconds": round(seconds, 3)},
        min(filter(None, codes), default=0),
    )


def _report(path: str, assume: bool) -> Report:
    certificate = read_certificate(path)
    try:
        found = verify(certificate)
    except Error as error:
        raise Error(f"{path} is rejected: {error}") from None
    status = "unknown" if (found.granted or found.redefined) and not assume else "proved"
    granted = [
        {**assumption._asdict(), "given": show_given(claim), "claim": show(claim.conclusion)}
        for assumption, claim in found.granted
    ]
    claim, given = show(found.claim.conclusion), show_given(found.claim)
    axioms = axiom_names(found.assumptions)
    lines = [f"given: {given}"] if given else []
    lines += [f"with: {source}" for source in found.definitions]
    lines += [
        f"WARNING: here {name} does not have its built-in meaning" for name in found.redefined
    ]
    if found.unchecked:
        names = ", ".join(found.unchecked)
        lines.append(f"note: `check`, not `verify`, shows the side conditions inside: {names}")
    lines.append(f"axioms: {', '.join(axioms) or 'none'}")
    for fact in granted:
        statement = fact["claim"] + (f"  for {fact['given']}" if fact["given"] else "")
        lines.append(f"rests on {FLAGGED[fact['kind']]}, {fact['name']}: {statement}")
    if status != "proved":
        lines.append("The proof replays, but only --assume grants what is listed above.")
    data = {"status": status, "claim": claim, "given": given, "axioms": axioms, "assumed": granted}
    data |= {"definitions": found.definitions, "redefined": found.redefined}
    data |= {"unchecked": found.unchecked}
    return Report(f"{status}: {claim}\n" + indent("\n".join(lines), "  "), data, EXIT_CODES[status])


def read_certificate(path: str) -> Any:
    def integer(digits: str) -> int:
        if len(digits) > MAX_POSITION_DIGITS:
            raise LimitError(f"{path}: an integer has over {MAX_POSITION_DIGITS} digits")
        return int(digits)

    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(dict(pairs)) < len(pairs):  # a reader might see one claim, and the kernel another
            raise Error(f"{path}: a JSON object has the same key twice")
        return dict(pairs)

    try:
        return json.loads(read_text(path), parse_int=integer, object_pairs_hook=mapping)
    except json.JSONDecodeError as error:
        raise Error(f"{path}:{error.lineno}:{error.colno}: not JSON: {error.msg}") from None
    except RecursionError:
        raise LimitError(f"{path}: the JSON is nested too deeply") from None
