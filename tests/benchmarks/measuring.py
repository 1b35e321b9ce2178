"""CPU time and peak memory, of a call and of a whole process."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import pairwise
from tempfile import TemporaryDirectory

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle threads would count as CPU time

EXACTNET = [sys.executable, "-m", "exactnet"]


def timed(job, runs=3):
    """The least CPU time of the job, and its result."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        result = job()
        times.append(time.process_time() - start)
    return min(times), result


def process(command, runs=1, **options):
    """The least CPU time of a process with its workers, the peak megabytes, and the exit code."""
    results = []
    for _ in range(runs):
        child = subprocess.Popen(command, **{"stdout": subprocess.DEVNULL} | options)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        results.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, child.returncode))
    return min(results)


@contextmanager
def scratch():
    """A folder for files, and an empty cache. Bytecode is kept, as in an installed package."""
    with TemporaryDirectory() as folder:
        os.environ["EXACTNET_CACHE"] = os.path.join(folder, "cache")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        yield folder


def random_layers(widths):
    """Fresh float32 weights, as PyTorch initializes them."""
    import numpy as np

    rng = np.random.default_rng()
    return [
        tuple((rng.uniform(-1, 1, shape) / n**0.5).astype("f4") for shape in ((m, n), m))
        for n, m in pairwise(widths)
    ]
