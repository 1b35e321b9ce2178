"""Whole processes beside sympy's import, and the suite with and without its cached proofs."""

import os
import subprocess
import sys
import tempfile

EXACTNET = [sys.executable, "-m", "exactnet"]


def measure(command, environment, repeats=1):
    """The least CPU time of a process and its workers, and the largest one's peak memory."""
    runs = []
    for _ in range(repeats):
        process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        runs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, process.returncode))
    return min(runs)


def main():
    identity = ["prove", "params(identity(d)) == 4d^2 + 3d", "--given", "d >= 1"]
    cases = [
        ('python -c "import sympy"', [sys.executable, "-c", "import sympy"], 5),
        ("exactnet --help", [*EXACTNET, "--help"], 5),
        ("prove, arithmetic", [*EXACTNET, "prove", "x^2 + 1 >= 2x"], 5),
        ("prove, from cached library proofs", [*EXACTNET, *identity], 5),
        ("check, no cache", [*EXACTNET, "check", "--no-cache"], 1),
        ("check, replaying the cache", [*EXACTNET, "check"], 1),
    ]
    print("| Process | CPU time | Peak memory | Exit code |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        # An installed package has its bytecode, so both sides get theirs.
        environment = os.environ | {"EXACTNET_CACHE": folder, "PYTHONPYCACHEPREFIX": folder}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        for name, command, repeats in cases:
            seconds, megabytes, code = measure(command, environment, repeats)
            print(f"| {name} | {seconds:.2f} s | {megabytes:.0f} MB | {code} |", flush=True)


if __name__ == "__main__":
    main()
