"""Every benchmark, each in a process of its own: python tests/benchmarks/run.py [AREA ...]"""

import argparse
import sys
from pathlib import Path

from measuring import process, scratch

SCRIPTS = {
    path.stem.removeprefix("bench_"): path for path in Path(__file__).parent.glob("bench_*.py")
}


def main():
    parser = argparse.ArgumentParser(description="Run the benchmarks.")
    parser.add_argument("areas", nargs="*", metavar="AREA", help=", ".join(sorted(SCRIPTS)))
    areas = parser.parse_args().areas or sorted(SCRIPTS)
    if unknown := set(areas) - SCRIPTS.keys():
        parser.error(f"there is no benchmark of {', '.join(sorted(unknown))}")
    failed = []
    for area in areas:
        print(f"\n## {area}\n", flush=True)
        with scratch():
            seconds, megabytes, code = process([sys.executable, SCRIPTS[area]], stdout=None)
        print(f"\n{seconds:.0f} s of CPU time, and at most {megabytes:.0f} MB", flush=True)
        failed += [area] if code else []
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
