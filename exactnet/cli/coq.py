"""`exactnet coq`"""

import argparse

from ..files import write_atomically
from ..formats.coq import Export
from ..kernel.errors import Error
from .report import Report
from .verify import read_certificate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="CERTIFICATE", help="each becomes a theorem")
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="such as Claim.v (default: standard output)"
    )


def run(args: argparse.Namespace) -> Report:
    export = Export()
    for path in args.files:
        certificate = read_certificate(path)
        try:
            export.add(certificate)
        except Error as error:
            raise Error(f"{path} is rejected: {error}") from None
    data = {"theorems": export.theorems, "assumed": export.assumed}
    if args.output is None:
        text = export.text()
        return Report(text.rstrip(), data | {"coq": text})
    return Report("\n  ".join(save(export, args.output)), data | {"file": args.output})


def save(export: Export, path: str) -> list[str]:
    """Write the file, and say what it takes for granted."""
    write_atomically(path, export.text())
    if not export.assumed:
        return [f"wrote {path}, which assumes only Coq's standard library"]
    return [f"wrote {path}, which has these hypotheses:", *export.assumed]
