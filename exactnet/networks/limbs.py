"""Exact batch evaluation at the speed of floating-point matrix products.

An integer is cut into limbs so short that no sum in a product of limb matrices passes 2^53, below
which floats are exact. Every limb but the last lies in [0, 2^bits), so the last has the sign. A
point's denominator rides along as one more coordinate, which makes each layer linear.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..evaluation.layers import MAX_WEIGHTS, Layer

Limbs = NDArray[np.int64]  # indexed by limb, row and column

CHUNK_ENTRIES = 8192  # in one limb of a batch: small enough for the cache
CARRY_EVERY = 512  # so many sums below 2^53 fit an int64


def suits(layers: Sequence[Layer]) -> bool:
    """Whether the layers are dense enough to be held as full matrices."""
    full = sum(layer.rows * layer.cols for layer in layers)
    return full <= min(MAX_WEIGHTS, 30 * sum(layer.size for layer in layers))


def evaluate(
    layers: Sequence[Layer], gains: Sequence[int], points: Sequence[Sequence[int]]
) -> list[list[int]]:
    """The slopes, each point and each result are numerators followed by their denominator."""
    matrices = [_matrix(layer, gains if k else (1, 0, 1)) for k, layer in enumerate(layers)]
    widest = max(max(matrix.shape) for matrix in matrices)
    bits = (53 - widest.bit_length()) // 2
    factors = [_split(matrix, bits).astype(np.float64) for matrix in matrices]
    chunk = max(32, CHUNK_ENTRIES // widest)
    results: list[list[int]] = []
    for start in range(0, len(points), chunk):
        x = _split(np.array(points[start : start + chunk], dtype=object).T, bits)
        for factor in factors[:-1]:
            x = _multiply(factor, x, bits)
            positive = x * (x[-1] >= 0)
            x = np.concatenate([positive, x - positive], axis=1) if gains[1] else positive
        results += _join(_multiply(factors[-1], x, bits), bits).T.tolist()
    return results


def _matrix(layer: Layer, gains: Sequence[int]) -> NDArray[np.object_]:
    """The linear map on positive parts, and on negative parts too if their slope is not 0."""
    r, s, unit = gains
    rows = [[*row, bias] for row, bias in zip(layer.dense(), layer.biases, strict=True)]
    matrix = np.array([*rows, [0] * layer.cols + [layer.denominator]], dtype=object)
    on_positive = matrix * np.array([r] * layer.cols + [unit], dtype=object)
    return np.concatenate([on_positive, matrix * s], axis=1) if s else on_positive


def _split(integers: NDArray[np.object_], bits: int) -> Limbs:
    length = int(abs(integers).max()).bit_length()
    rest = integers.astype(np.int64) if length < 63 else integers
    limbs = []
    for _ in range((length - 1) // bits):
        limbs.append(rest & ((1 << bits) - 1))
        rest = rest >> bits
    return np.array([*limbs, rest], dtype=np.int64)


def _multiply(factor: NDArray[np.float64], x: Limbs, bits: int) -> Limbs:
    floats = x.astype(np.float64)
    spare = 53 // bits - 1  # for the growth of a sum of products
    product = np.zeros((len(factor) + len(x) + spare, factor.shape[1], x.shape[2]), np.int64)
    for i, limb in enumerate(factor, 1):
        product[i - 1 : i - 1 + len(x)] += (limb @ floats).astype(np.int64)
        if i % CARRY_EVERY == 0 or i == len(factor):
            for low, high in zip(product, product[1:], strict=False):
                high += low >> bits
                low &= (1 << bits) - 1
    while len(product) > 1 and product[-1].min() >= -1 and product[-1].max() <= 0:
        product[-2] += product[-1] << bits
        product = product[:-1]
    return product


def _join(limbs: Limbs, bits: int) -> NDArray[np.object_]:
    integers: NDArray[np.object_] = limbs[-1].astype(object)
    for limb in limbs[-2::-1]:
        integers = (integers << bits) + limb.astype(object)
    return integers
