"""The count, limit and progress bar of a long enumeration."""

from collections.abc import Iterable, Iterator
from time import monotonic
from typing import TypeVar

from ..kernel.errors import LimitError
from ..prover.clock import tick

MAX_REGIONS = 500_000
QUIET_SECONDS = 2

Item = TypeVar("Item")


def check_count(count: int, limit: int) -> None:
    if count > limit:
        raise LimitError(
            f"there are more than {limit:,} regions; take a smaller box, or raise the limit"
        )


def counted(regions: Iterable[Item], limit: int) -> Iterator[Item]:
    bar, start = None, monotonic()
    try:
        for count, region in enumerate(regions, 1):
            check_count(count, limit)
            tick()
            if bar is not None:
                bar.update()
            elif monotonic() - start > QUIET_SECONDS:
                from tqdm import tqdm

                bar = tqdm(initial=count, unit=" regions", leave=False, disable=None)
            yield region
    finally:
        if bar is not None:
            bar.close()
