"""Exact batch evaluation and building weights, beside plain flint and sympy."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle threads would count as CPU time

import tracemalloc
from itertools import pairwise

import numpy as np
from flint import fmpq, fmpq_mat
from measuring import timed
from sympy import QQ
from sympy.polys.matrices import DomainMatrix

import exactnet as en
from exactnet.evaluation.layers import _shared_copies


def rational_matrix(array):
    return fmpq_mat([[fmpq(*x.as_integer_ratio()) for x in row] for row in array.tolist()])


def plain_loop(layers, points):
    results = []
    for x in points:
        for matrix, bias in layers[:-1]:
            y = (matrix * x + bias).entries()
            x = fmpq_mat(len(y), 1, [v if v > 0 else 0 for v in y])
        results.append((layers[-1][0] * x + layers[-1][1]).entries())
    return results


def evaluation(widths, count):
    rng = np.random.default_rng()
    layers = [
        ((rng.normal(size=(m, n)) / n**0.5).astype("f4"), rng.normal(size=m).astype("f4"))
        for n, m in pairwise(widths)
    ]
    points = rng.uniform(-1, 1, (count, widths[0])).astype("f4")
    f = en.Network(layers)
    matrices = [(rational_matrix(w), rational_matrix(b[:, None])) for w, b in layers]
    columns = [rational_matrix(x[:, None]) for x in points]
    ours, values = timed(lambda: f.evaluate(points))
    theirs, expected = timed(lambda: plain_loop(matrices, columns), 1)
    assert [list(map(str, y)) for y in values] == [list(map(str, y)) for y in expected]
    return ours, theirs


def sympy_max_net(d):
    """The same recursion on sympy's sparse matrices."""

    def diagonal(blocks):
        rows, top, left = {}, 0, 0
        for block in blocks:
            for i, row in block.rep.items():
                rows[top + i] = {left + j: w for j, w in row.items()}
            top, left = top + block.shape[0], left + block.shape[1]
        return DomainMatrix(rows, (top, left), QQ)

    def sparse(rows):
        return DomainMatrix.from_list(rows, QQ).to_sparse()

    pair = [sparse([[1, -1], [0, 1], [0, -1]]), sparse([[1, 1, -1]])]
    identity = [sparse([[1], [-1]]), sparse([[1, -1]])]
    layers = [(matrix, DomainMatrix.zeros((matrix.shape[0], 1), QQ)) for matrix in pair]
    for n in range(3, d + 1):
        first, second = (diagonal([pair[k]] + [identity[k]] * (n - 2)) for k in (0, 1))
        biases = [DomainMatrix.zeros((matrix.shape[0], 1), QQ) for matrix in (first, second)]
        (matrix, bias), *rest = layers
        layers = [(first, biases[0]), (matrix * second, matrix * biases[1] + bias), *rest]
    return layers


def own_max_net(d):
    _shared_copies.cache_clear()  # no run may profit from the one before
    return en.max_net(d).affine_maps


def building(d):
    ours, layers = timed(lambda: own_max_net(d), 5)
    theirs, expected = timed(lambda: sympy_max_net(d), 5)
    assert [dict(enumerate(a.weights)) for a in layers] == [dict(m.rep) for m, _ in expected]
    return ours, theirs


def peak_megabytes(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main():
    rows = [
        ("1,000 points, 5-50x6-5", "fmpq_mat", *evaluation([5, *[50] * 6, 5], 1000)),
        ("10,000 points, 5-50x6-5", "fmpq_mat", *evaluation([5, *[50] * 6, 5], 10_000)),
        ("1 point, 5-50x6-5", "fmpq_mat", *evaluation([5, *[50] * 6, 5], 1)),
        ("max_net(200)", "DomainMatrix", *building(200)),
        ("max_net(640)", "DomainMatrix", *building(640)),
    ]
    print(f"{'job':26}{'exactnet':>10}{'peer':>10}{'ratio':>8}  peer")
    for job, peer, ours, theirs in rows:
        print(f"{job:26}{ours:9.4f}s{theirs:9.4f}s{theirs / ours:7.1f}x  {peer}")
    print(f"max_net(200) allocates {peak_megabytes(lambda: own_max_net(200)):.0f} MB")


if __name__ == "__main__":
    main()
