"""Finite differences on the integer lattice: weights c_v with given moments, sum of c_v v^a."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from functools import reduce
from math import factorial, prod
from typing import Any

import numpy as np
from flint import fmpq, fmpz

from .numbers import Index


def node(position: int) -> int:
    """0, 1, -1, 2, -2, ...: the first 2m + 1 are the nodes of a central difference."""
    return (position + 1) // 2 if position % 2 else -position // 2


def weights_with(moments: Mapping[Index, fmpq], positions: Collection[Index]) -> dict[Index, fmpq]:
    """The nonzero weights, by position, that have the given moment for each a in `positions`.

    `positions` must hold every index below one of its own. This is Newton's interpolation formula
    transposed: a sum of divided differences, one for each position.
    """
    table, denominator = _integers(moments, positions)
    newton = _on_each_axis(_newton, table)
    kept = np.zeros_like(newton)
    for a in positions:
        kept[a] = newton[a]
    denominator *= prod(factorial(size - 1) for size in kept.shape)
    weights = _on_each_axis(_differences, kept)
    return {a: fmpq(weights[a], denominator) for a in sorted(positions) if weights[a]}


def moments_of(weights: Mapping[Index, fmpq], order: int) -> dict[Index, fmpq]:
    """The nonzero moments of total degree at most `order`."""

    def power_sums(rows: Any) -> list[Any]:
        nodes = np.array([[node(j)] for j in range(len(rows))], dtype=object)
        sums = []
        for _ in range(order + 1 if len(rows) > 1 else 1):
            sums.append(rows.sum(axis=0))
            rows = rows * nodes
        return sums

    table, denominator = _integers(weights, weights)
    moments = np.ndenumerate(_on_each_axis(power_sums, table))
    return {a: fmpq(moment, denominator) for a, moment in moments if moment and sum(a) <= order}


def _integers(values: Mapping[Index, fmpq], positions: Collection[Index]) -> tuple[Any, fmpz]:
    """An array of numerators that reaches every position, and their common denominator."""
    denominator = reduce(fmpz.lcm, {value.q for value in values.values()})
    table = np.zeros([max(axis) + 1 for axis in zip(*positions, strict=True)], dtype=object)
    for a, value in values.items():
        table[a] = value.p * (denominator // value.q)
    return table, denominator


# The maps below are recurrences, not matrices: they multiply long numbers by short ones only.
def _on_each_axis(change: Callable[[Any], list[Any]], table: Any) -> Any:
    for _ in range(table.ndim):
        rows = change(table.reshape(len(table), -1))
        table = np.stack(rows, axis=-1).reshape(*table.shape[1:], len(rows))
    return table


def _newton(rows: Any) -> list[Any]:
    """From the sums against v^k to those against the product of v - node(j) over j < k."""
    result = []
    for k in range(len(rows)):
        result.append(rows[0])
        rows = rows[1:] - rows[:-1] * node(k)
    return result


def _differences(rows: Any) -> list[Any]:
    """The weights of n! times the sum of rows[k] [node(0), ..., node(k)], by Horner's rule."""
    total, origin, scale = rows[-1:], 0, 1
    zero = np.zeros_like(total)
    for k in reversed(range(len(rows) - 1)):
        total = np.concatenate([zero, total]) - np.concatenate([total, zero])
        origin += k % 2  # forward and backward differences alternate
        scale *= k + 1
        total[origin] += rows[k] * scale
    return [total[origin + node(j)] for j in range(len(rows))]
