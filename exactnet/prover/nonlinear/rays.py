"""The linear program behind a certificate: weights w >= 0 with A*w <= 0 and gain*w > 0."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from flint import fmpq, fmpq_mat

from ..clock import remaining, tick
from ..linear import add_multiple
from .algebra import NOUGHT, UNITY

Vector = dict[int, fmpq]  # by row
GAIN = -1  # the row that holds a column's gain
LARGEST_EXACT = 260  # nonzeros; a larger program is first solved in floating point
MAX_PIVOTS = 80


def find_ray(columns: Sequence[Vector], equalities: set[int]) -> dict[int, fmpq] | None:
    """Weights by column. In the rows of `equalities` the sum must be zero."""
    alive = _pruned(columns, equalities)
    if not any(columns[j].get(GAIN, 0) > 0 for j in alive):
        return None
    if sum([len(columns[j]) for j in alive]) <= LARGEST_EXACT:
        return _exact(columns, alive, equalities, MAX_PIVOTS)
    basis = _floating(columns, alive, equalities)
    if basis is None:
        return None
    used, tight = basis
    return _solved(columns, used, tight, equalities) or _exact(columns, used, equalities, len(used))


def _solved(
    columns: Sequence[Vector], used: list[int], tight: set[int], equalities: set[int]
) -> Vector | None:
    """The exact weights of the used columns that make the tight rows zero, if they are a ray."""
    touched = {row: None for j in used for row in columns[j] if row in tight or row in equalities}
    position = {row: i for i, row in enumerate({GAIN: None} | touched)}
    matrix = fmpq_mat(len(position), len(used) + 1)
    matrix[0, len(used)] = 1
    for k, j in enumerate(used):
        for row, c in columns[j].items():
            if row in position:
                matrix[position[row], k] = c
    reduced, rank = matrix.rref()
    if rank != len(used) or reduced[rank - 1, rank - 1] != 1:
        return None
    weights = {j: reduced[k, rank] for k, j in enumerate(used) if reduced[k, rank]}
    sums: Vector = {}
    for j, weight in weights.items():
        add_multiple(sums, weight, columns[j])
    valid = all(c < 0 or row == GAIN for row, c in sums.items())
    return weights if valid and min(weights.values()) > 0 else None


def _pruned(columns: Sequence[Vector], equalities: set[int]) -> list[int]:
    """Leave out the columns with an entry that no other column can cancel."""
    alive = list(range(len(columns)))
    signed = [[(row, c > 0) for row, c in column.items() if row != GAIN] for column in columns]
    needs = [[(row, not up) for row, up in some if up or row in equalities] for some in signed]
    while True:
        offered = {entry for j in alive for entry in signed[j]}
        kept = [j for j in alive if offered.issuperset(needs[j])]
        if len(kept) == len(alive):
            return alive
        alive = kept


def _exact(
    columns: Sequence[Vector], chosen: list[int], equalities: set[int], pivots: int
) -> Vector | None:
    """Maximize the gain with A*w <= b. It is unbounded just if there is a ray, whatever b > 0 is.

    An irregular b keeps the simplex method from stalling. Unknowns from len(columns) on are slack.
    """
    by_row: dict[int, Vector] = {}
    for j in chosen:
        for row, c in columns[j].items():
            by_row.setdefault(row, {})[j] = c
    gain = by_row.pop(GAIN, {})
    limits = [{j: -c for j, c in entries.items()} for entries in by_row.values()]
    limits += [entries for row, entries in by_row.items() if row in equalities]
    rows = {len(columns) + i: row for i, row in enumerate(limits) if min(row.values()) < 0}
    values = {basic: fmpq(1_000 + basic * 7_919 % 1_009) for basic in rows}
    for _ in range(min(pivots + 10, MAX_PIVOTS)):
        tick()
        entering = max(gain, key=gain.__getitem__, default=None)
        if entering is None or gain[entering] <= 0:
            return None
        blocking = [
            (values[basic] / -row[entering], basic)
            for basic, row in rows.items()
            if row.get(entering, NOUGHT) < 0
        ]
        if not blocking:
            ray = {basic: row[entering] for basic, row in rows.items() if entering in row}
            return {j: c for j, c in {**ray, entering: UNITY}.items() if j < len(columns)}
        step, leaving = min(blocking)
        old = rows.pop(leaving)
        scale = -1 / old.pop(entering)
        new = {j: c * scale for j, c in old.items()} | {leaving: -scale}
        add_multiple(gain, gain.pop(entering), new)
        for basic, entries in rows.items():
            if (factor := entries.pop(entering, None)) is not None:
                add_multiple(entries, factor, new)
                values[basic] += factor * step
        rows[entering], values[entering] = new, step
    return None


def as_float(x: fmpq) -> float:
    try:
        return int(x.p) / int(x.q)
    except OverflowError:
        return 1e300 if x > 0 else -1e300


@cache
def _solver() -> Any:
    import highspy

    solver = highspy.Highs()
    for option, value in (("output_flag", False), ("threads", 1), ("presolve", "off")):
        solver.setOptionValue(option, value)
    solver.setOptionValue("primal_feasibility_tolerance", 1e-9)
    return solver


def _floating(
    columns: Sequence[Vector], alive: list[int], equalities: set[int]
) -> tuple[list[int], set[int]] | None:
    """The columns that HiGHS uses, and the rows that it holds at zero."""
    import highspy
    import numpy as np

    rows = {GAIN: 0}
    index = np.array([rows.setdefault(row, len(rows)) for j in alive for row in columns[j]])
    values = np.array([as_float(c) for j in alive for c in columns[j].values()])
    sizes = [len(columns[j]) for j in alive]
    owner = np.repeat(np.arange(len(alive)), sizes)
    for group, count in ((owner, len(alive)), (index, len(rows))) * 2:  # equilibrate
        logs = np.log(np.maximum(np.abs(values), 1e-300))
        means = np.bincount(group, logs, count) / np.maximum(np.bincount(group, None, count), 1)
        values = values / np.exp(means)[group]
    program = highspy.HighsLp()
    program.num_col_, program.num_row_ = len(alive), len(rows)
    program.col_cost_ = np.ones(len(alive))
    program.col_lower_, program.col_upper_ = np.zeros(len(alive)), np.full(len(alive), np.inf)
    program.row_lower_ = [1.0] + [0.0 if row in equalities else -np.inf for row in list(rows)[1:]]
    program.row_upper_ = [np.inf] + [0.0] * (len(rows) - 1)
    program.a_matrix_.start_ = np.concatenate([[0], np.cumsum(sizes)])
    program.a_matrix_.index_, program.a_matrix_.value_ = index, values
    solver = _solver()
    solver.setOptionValue("time_limit", solver.getRunTime() + min(max(remaining(), 0.001), 1e6))
    solver.setOptionValue("simplex_iteration_limit", 300 + 3 * len(rows))
    if solver.passModel(program) == highspy.HighsStatus.kError:
        return None
    solver.run()
    tick()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    weights, statuses = solver.getSolution().col_value, solver.getBasis().row_status
    used = [j for j, weight in zip(alive, weights, strict=True) if weight > 0]
    basic = highspy.HighsBasisStatus.kBasic
    return used, {row for row, status in zip(rows, statuses, strict=True) if status != basic}
