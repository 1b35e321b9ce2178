"""`exactnet tables`"""

import argparse
from pathlib import Path

from ..checker import display, pages
from ..checker.running import check
from ..files import read_text, write_atomically
from .check import exit_code
from .options import add_checking, make_folder
from .report import Report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="default: the bundled suite")
    parser.add_argument(
        "--check", action="store_true", help="write nothing; fail if they are stale"
    )
    parser.add_argument("--output", default="docs", metavar="FOLDER", help="default: docs")
    add_checking(parser)


def run(args: argparse.Namespace) -> Report:
    outcome = check(
        *args.files, timeout=args.timeout, jobs=args.jobs, cache=not args.no_cache, progress=True
    )
    if args.files:
        contents = pages.user_pages(outcome, Path(args.files[0]).resolve().stem)
    else:
        contents = pages.suite_pages(outcome) | _figures()
    folder = Path(args.output)
    stale = [folder / name for name, text in contents.items() if not _holds(folder / name, text)]
    if not args.check:
        make_folder(folder)
        for path in stale:
            write_atomically(path, contents[path.name])
    failures = [result for result in outcome.entries if not result.ok]
    lines = [*map(display.row, failures)]
    lines += [f"{'stale' if args.check else 'wrote'}: {path}" for path in stale]
    lines += [] if stale else [f"the tables in {folder} are up to date"]
    lines += [f"{len(failures)} failed, and no table lists them as proved"] if failures else []
    data = {
        "files": [str(folder / name) for name in contents],
        "stale" if args.check else "written": list(map(str, stale)),
        "failures": [result.to_json() for result in failures],
    }
    return Report("\n".join(lines), data, exit_code(outcome) or int(args.check and bool(stale)))


def _figures() -> dict[str, str]:
    from ..approximation import table
    from ..approximation.smooth import convergence_plot

    return table.files() | {"convergence.svg": convergence_plot().decode()}


def _holds(path: Path, text: str) -> bool:
    if not path.is_file():
        return False
    if path.suffix != ".svg":
        return read_text(path) == text
    from ..approximation.table import fingerprint  # matplotlib's releases draw differently

    return fingerprint(read_text(path)) == fingerprint(text)
