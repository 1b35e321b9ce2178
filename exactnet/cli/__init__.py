"""The `exactnet` command. Each subcommand is a module here, imported only when it runs."""

import argparse
import atexit
import gc
import io
import json
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from ..kernel.errors import Error
from .report import BAD_INPUT, CRASH, INTERRUPTED, Report, printable

COMMANDS = {
    "check": "check proof files, or the bundled suite",
    "prove": "prove a claim for all sizes, or find a counterexample",
    "verify": "replay a certificate with the kernel alone",
    "coq": "export certificates to Coq, for a second check",
    "query": "give a proved closed form or an exact value",
    "best": "find the best constant in an inequality",
    "repl": "work interactively, or from standard input",
    "tables": "write Markdown and LaTeX tables of checked results",
    "inspect": "give a network's measures, pieces, range and Lipschitz constant",
    "approximate": "build a network with a certified error",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Error(f"{message}\n{self.format_usage().strip()}")


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    sys.set_int_max_str_digits(0)  # exact values are printed in full; the language limits sizes
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 10_000))
    gc.set_threshold(200_000)  # a collected term forgets its normal form
    atexit.register(gc.freeze)  # nothing is gained by collecting on the way out
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    failed = True
    try:
        report, failed = _run(words), False
    except Error as error:
        data = {"status": "error", "error": str(error)}
        report = Report(f"error: {error}", data, BAD_INPUT)
    except KeyboardInterrupt:
        report = Report("interrupted", {"status": "interrupted"}, INTERRUPTED)
    except BrokenPipeError:
        report = Report("", {}, INTERRUPTED)
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
        data = {"status": "crash", "error": repr(error)}
        report = Report("exactnet crashed. This is a bug in exactnet, not a verdict.", data, CRASH)
    try:
        if "--json" in words:
            print(json.dumps(report.data, indent=2), flush=True)
        elif report.text:
            print(printable(report.text), file=sys.stderr if failed else sys.stdout, flush=True)
    except BrokenPipeError:  # as under `| head`; Python flushes once more at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return report.code


def _run(words: list[str]) -> Report:
    if words and words[0] in COMMANDS:
        name, *rest = words
        command = import_module(f".{name}", __name__)
        parser = _Parser(prog=f"exactnet {name}", description=COMMANDS[name], allow_abbrev=False)
        command.add_arguments(parser)
        parser.add_argument("--json", action="store_true", help="print one JSON document")
        report: Report = command.run(parser.parse_intermixed_args(_protect_signs(rest, parser)))
        return report
    parser = _Parser(
        prog="exactnet",
        description="Exact neural networks, and proofs of their counts and bounds for all sizes.",
        epilog="Exit codes: 0 proved, 1 refuted, 2 bad input, 3 unknown.",
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    if not parser.parse_args(words).version:
        parser.error("name a command: " + ", ".join(COMMANDS))
    version = import_module("importlib.metadata").version("exactnet")
    return Report(f"exactnet {version}", {"version": version})


def _protect_signs(words: list[str], parser: argparse.ArgumentParser) -> list[str]:
    """argparse takes `-x` and `-1:1` for options, unless they hold a space."""
    options = re.findall(r"\[(-\w)\b", parser.format_usage())
    return [
        f" {word}" if re.match("-[^-]", word) and word not in options else word for word in words
    ]
