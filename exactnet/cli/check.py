"""`exactnet check`"""

import argparse
import json
from pathlib import Path

from ..checker import display
from ..checker.results import Result, Run, paper_order
from ..checker.running import check
from ..files import write_atomically
from ..prover.verdict import EXIT_CODES
from .options import add_checking, make_folder, seconds
from .report import CRASH, Report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "targets",
        nargs="*",
        metavar="PATH or NAME",
        help="proof files and folders (default: the bundled suite), then names or source labels",
    )
    flags = {
        "--trust": "while drafting: skip the theorems used, and report the result as not proved",
        "--steps": "print each proof step by step",
        "--axioms": "state the axioms beneath each result",
        "--all": "list the bundled suite's lemmas too, not only the papers' results",
        "--quiet": "list only the failures",
    }
    for flag, summary in flags.items():
        parser.add_argument(flag, action="store_true", help=summary)
    parser.add_argument(
        "--instances",
        type=seconds,
        metavar="S",
        help="look this long for values that meet each theorem's hypotheses",
    )
    parser.add_argument("--certificates", metavar="FOLDER", help="save the listed results' proofs")
    add_checking(parser)


def run(args: argparse.Namespace) -> Report:
    outcome = check(
        *args.targets,
        timeout=args.timeout,
        jobs=args.jobs,
        cache=not args.no_cache,
        trust=args.trust,
        instances=args.instances,
        progress=True,
    )
    listed = [x for x in outcome.results if args.targets or args.all or x.source or not x.ok]
    if not args.targets:
        listed.sort(key=paper_order)
    if args.certificates is not None:
        _save_certificates(listed, Path(args.certificates))
    if args.json:
        return Report("", _document(outcome, args.steps), exit_code(outcome))
    blocks = []
    for result in sorted(listed, key=lambda result: not result.ok):  # failures stay on the screen
        if not (args.quiet and result.ok):
            blocks.append(display.row(result))
            blocks += [display.axioms(result)] if args.axioms else []
            blocks += [display.steps(result)] if args.steps else []
    return Report(
        "\n".join([*filter(None, blocks), display.summary(outcome)]), {}, exit_code(outcome)
    )


def exit_code(outcome: Run) -> int:
    failures = {result.status for result in outcome.entries if not result.ok}
    # "proved" is a failure where `refute` was expected.
    codes = {"crash": CRASH, "error": EXIT_CODES["error"], "refuted": 1, "proved": 1, "unknown": 3}
    return next((code for status, code in codes.items() if status in failures), 0)


def _document(outcome: Run, with_steps: bool) -> dict[str, object]:
    return {
        "results": [
            result.to_json() | ({"steps": display.derivation(result)} if with_steps else {})
            for result in outcome.results
        ],
        "seconds": round(outcome.seconds, 3),
        "replay_seconds": round(outcome.replay_seconds, 3),
        "cached": outcome.cached,
    }


def _save_certificates(results: list[Result], folder: Path) -> None:
    make_folder(folder)
    written: set[str] = set()
    for result in results:
        if result.certified is not None:
            name = result.name
            while name.casefold() in written:  # two files may use one name
                name += "_"
            written.add(name.casefold())
            write_atomically(folder / f"{name}.json", json.dumps(result.certified.certificate))
