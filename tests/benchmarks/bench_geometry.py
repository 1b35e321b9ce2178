"""Pieces, regions, errors and equivalence, beside knot propagation, relucent and z3.

    python tests/benchmarks/bench_geometry.py [--relucent PYTHON] [--z3-seconds S] [--only WORD]

relucent is AGPL, so it runs in an interpreter of its own. Times are CPU seconds.
"""

import argparse
import json
import multiprocessing
import os
import resource
import subprocess
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle threads would count as CPU time

from flint import fmpq
from measuring import random_layers, timed

from exactnet import geometry, networks
from exactnet.formats import load

ACAS = Path(__file__).parents[3] / "shared/networks/ACASXU_experimental_v2a_1_1.onnx"
SQUARE = [(-1, 1), (-1, 1)]
RELUCENT = """
import json, resource, sys, numpy, relucent
def spent():
    both = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    return sum(sum(resource.getrusage(who)[:2]) for who in both)
layers = [tuple(map(numpy.array, layer)) for layer in json.load(sys.stdin)]
complex = relucent.Complex(relucent.convert(layers))
start = spent()
complex.bfs(cube_radius=1, cube_mode="intersect", nworkers=1, verify=False, verbose=0)
print(spent() - start, len(complex))
"""


def propagated_knots(f, radius):
    """The textbook method: carry each knot's neuron values, and interpolate at sign changes."""
    knots = [(x, [x]) for x in (fmpq(-radius), fmpq(radius))]
    for k, layer in enumerate(f.affine_maps):
        if k:
            refined = knots[:1]
            for (a, u), (b, v) in pairwise(knots):
                shares = {p / (p - q) for p, q in zip(u, v, strict=True) if p * q < 0}
                for t in sorted(shares):
                    between = [p + t * (q - p) for p, q in zip(u, v, strict=True)]
                    refined.append((a + t * (b - a), between))
                refined.append((b, v))
            knots = [(x, [y if y > 0 else 0 for y in u]) for x, u in refined]
        rows = [
            ([(j, layer.weight(i, j)) for j in layer.weights[i]], layer.bias(i))
            for i in range(layer.rows)
        ]
        knots = [(x, [sum([w * u[j] for j, w in row], b) for row, b in rows]) for x, u in knots]
    slopes = [(v[0] - u[0]) / (b - a) for (a, u), (b, v) in pairwise(knots)]
    return [x for (x, _), (s, t) in zip(knots[1:-1], pairwise(slopes), strict=True) if s != t]


def breakpoints(f):
    ours, found = timed(lambda: geometry.pieces(f).breakpoints)
    theirs, expected = timed(lambda: propagated_knots(f, int(max(map(abs, found))) + 1), 1)
    assert found == [Fraction(int(x.p), int(x.q)) for x in expected]
    return ours, theirs, f"{len(found):,} breakpoints; knot propagation in fmpq"


def plane(widths, python=None):
    layers = random_layers(widths)
    f = networks.Network(layers)
    ours, found = timed(lambda: geometry.regions(f, SQUARE))
    if python is None:
        return ours, None, f"{len(found):,} regions"
    text = json.dumps([[part.tolist() for part in layer] for layer in layers])
    run = subprocess.run([python, "-c", RELUCENT], input=text, text=True, capture_output=True)
    if run.returncode:
        return ours, None, f"relucent failed: {run.stderr.splitlines()[-1]}"
    seconds, count = run.stdout.split()[-2:]
    return ours, float(seconds), f"{len(found):,} regions; relucent found {int(count):,}"


def apart(job, seconds):
    """CPU time, peak memory in MB and whether it finished, in a child that is stopped in time."""

    def limited():
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        job()

    child = multiprocessing.get_context("fork").Process(target=limited)
    child.start()
    _, status, usage = os.wait4(child.pid, 0)
    if os.WIFEXITED(status) and os.WEXITSTATUS(status):
        raise RuntimeError("the job failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, status == 0


def z3_proves(f, violation, seconds):
    import z3

    def job():
        solver = z3.Solver()
        xs = values = [z3.Real(f"x{i}") for i in range(f.inputs)]
        for k, (rows, bias) in enumerate(f.layers):
            values = [z3.If(v > 0, v, 0) for v in values] if k else values
            values = [
                z3.Sum([z3.RealVal(b)] + [w * v for w, v in zip(row, values, strict=True) if w])
                for row, b in zip(rows, bias, strict=True)
            ]
        solver.add(violation(z3, xs, values[0]))
        assert solver.check() == z3.unsat

    spent, _, finished = apart(job, seconds)
    return spent, "" if finished else ", stopped at its limit"


def maxima(seconds):
    def differs(z3, xs, y):
        return y != reduce(lambda a, b: z3.If(a > b, a, b), xs)

    theirs, note = z3_proves(networks.max_net(16), differs, seconds)
    for d in (16, 100):
        ours, verdict = timed(
            lambda d=d: geometry.equivalent(networks.max_net(d), networks.max_tree(d)), 1
        )
        assert verdict
        yield f"max_net({d}) = max_tree({d})", (ours, theirs, f"z3 at d = 16{note}")


def products(seconds):
    def net(k):
        f = networks.product_approx(1, Fraction(2, 4 ** (k + 1)))
        assert f.depth == k + 1
        return f

    bound = geometry.sup_error(net(4), "x1*x2", SQUARE).upper

    def exceeds(z3, xs, y):
        inside = [z3.And(x >= -1, x <= 1) for x in xs]
        return z3.And(*inside, z3.Or(y - xs[0] * xs[1] > bound, xs[0] * xs[1] - y > bound))

    theirs, note = z3_proves(net(4), exceeds, seconds)
    ours, error = timed(lambda: geometry.sup_error(net(6), "x1*x2", SQUARE))
    return ours, theirs, f"error {error.upper}; z3 on 4 hidden layers{note}"


def acas():
    box = [("-1/2", "1/2")] * 2 + [(0, 0)] * 3
    seconds, megabytes, _ = apart(lambda: print(" ", geometry.regions(load(ACAS), box)), 600)
    return seconds, None, f"peak memory {megabytes:.0f} MB"


def main(arguments=()):
    parser = argparse.ArgumentParser()
    parser.add_argument("--relucent", metavar="PYTHON")
    parser.add_argument("--z3-seconds", type=int, default=10)
    parser.add_argument("--only", default="")
    args = parser.parse_args(arguments)

    def deep(width):
        return networks.Network(random_layers([1, *[width] * 6, 1]))

    jobs = {
        "pieces, 1-50x6-1": lambda: breakpoints(deep(50)),
        "pieces, 1-110x6-1": lambda: breakpoints(deep(110)),
        "pieces, square_net(16)": lambda: breakpoints(networks.square_net(16)),
        "regions, 2-32-32-32-1": lambda: plane([2, 32, 32, 32, 1], args.relucent),
        "regions, 2-100-100-100-1": lambda: plane([2, 100, 100, 100, 1]),
        "error, product of 6 hidden layers": lambda: products(args.z3_seconds),
        **({"plane through ACAS Xu": acas} if ACAS.exists() else {}),
    }

    def report(name, row):
        ours, theirs, note = row
        peer = f"{theirs:9.3f} {theirs / ours:8.1f}x" if theirs else " " * 19
        print(f"{name:36} {ours:8.3f} {peer}  {note}", flush=True)

    print(f"{'':36} {'ours':>8} {'peer':>9} {'ratio':>9}")
    for name, job in jobs.items():
        if args.only in name:
            report(name, job())
    for name, row in maxima(args.z3_seconds) if args.only in "max_net" else ():
        report(name, row)


if __name__ == "__main__":
    main(None)
