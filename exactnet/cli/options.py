"""Options that several commands share."""

import argparse
from math import isfinite
from pathlib import Path

from ..kernel.errors import Error
from ..language import Scope, standard


def seconds(text: str) -> float:
    value = float(text)
    if not (isfinite(value) and value > 0):
        raise argparse.ArgumentTypeError(
            f"expected a positive number of seconds, not {text.strip()}"
        )
    return value


def add_timeout(parser: argparse.ArgumentParser, default: float, what: str = "") -> None:
    summary = f"the time limit{what}, in seconds (default: {default})"
    parser.add_argument("--timeout", type=seconds, default=default, metavar="S", help=summary)


def add_context(parser: argparse.ArgumentParser, timeout: float = 10) -> None:
    parser.add_argument(
        "--given",
        action="append",
        default=[],
        metavar="HYPOTHESES",
        help="hypotheses and declarations, separated by commas",
    )
    parser.add_argument("--file", help="a proof file whose definitions and theorems may be used")
    parser.add_argument(
        "--network",
        action="append",
        default=[],
        metavar="NAME=FILE",
        help="name the network of a .onnx, .nnet or .json file",
    )
    add_timeout(parser, timeout)


def given_of(args: argparse.Namespace) -> str:
    return ", ".join([text for text in args.given if text.strip()])


def scope_of(args: argparse.Namespace) -> Scope:
    if args.file is None and not args.network:
        return standard()
    from ..checker.questions import load_proofs
    from ..checker.session import Session

    session = Session(scope=load_proofs(args.file))
    for text in args.network:
        name, _, path = text.partition("=") if "=" in text else ("f", "", text)
        session.load_network(name, path)
    return session.scope


def add_checking(parser: argparse.ArgumentParser) -> None:
    add_timeout(parser, 120, " for each entry")
    parser.add_argument("--jobs", type=int, default=0, help="processes to use (default: all cores)")
    parser.add_argument(
        "--no-cache", action="store_true", help="search every proof again, and refresh the cache"
    )


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Error(f"{path}: cannot make this folder: {error.strerror}") from None
