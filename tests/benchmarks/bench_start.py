"""Whole processes beside sympy's import."""

import sys

from measuring import EXACTNET, process, scratch


def main():
    identity = ["prove", "params(identity(d)) == 4d^2 + 3d", "--given", "d >= 1"]
    cases = [
        ('python -c "import sympy"', [sys.executable, "-c", "import sympy"]),
        ("exactnet --help", [*EXACTNET, "--help"]),
        ("prove, arithmetic", [*EXACTNET, "prove", "x^2 + 1 >= 2x"]),
        ("prove, a parameter count", [*EXACTNET, *identity]),
    ]
    print("| Process | CPU time | Peak memory | Exit code |\n|---|---|---|---|")
    with scratch():
        for name, command in cases:
            seconds, megabytes, code = process(command, 7)
            print(f"| {name} | {seconds:.2f} s | {megabytes:.0f} MB | {code} |", flush=True)


if __name__ == "__main__":
    main()
