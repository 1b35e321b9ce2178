"""Sorts denote nonempty sets. Int is a subset of Real, and every function is total."""

from __future__ import annotations

from dataclasses import dataclass

BOOL, INT, REAL, VEC, LAYER, NET = BASE_SORTS = ("Bool", "Int", "Real", "Vec", "Layer", "Net")


@dataclass(frozen=True)
class Arrow:
    argument: Sort
    result: Sort

    def __str__(self) -> str:
        argument = f"({self.argument})" if isinstance(self.argument, Arrow) else self.argument
        return f"{argument} -> {self.result}"


@dataclass(frozen=True)
class Structure:
    """The product of its fields' sorts."""

    name: str
    fields: tuple[tuple[str, Sort], ...]

    def __str__(self) -> str:
        return self.name


Sort = str | Arrow | Structure


def arrow(*sorts: Sort) -> Sort:
    """The sort of curried functions into the last sort."""
    return sorts[0] if len(sorts) == 1 else Arrow(sorts[0], arrow(*sorts[1:]))


def fits(sort: Sort, wanted: Sort) -> bool:
    """Whether `sort` is a subset of `wanted`. Domains must agree: restriction is no inclusion."""
    if isinstance(sort, Arrow) and isinstance(wanted, Arrow):
        return sort.argument == wanted.argument and fits(sort.result, wanted.result)
    return sort == wanted or (sort == INT and wanted == REAL)
