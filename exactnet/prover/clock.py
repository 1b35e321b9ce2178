"""Time limits for the search, which calls `tick` in every loop."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from time import monotonic

_deadline: ContextVar[float] = ContextVar("deadline", default=inf)


class OutOfTime(Exception):
    pass


def remaining() -> float:
    return _deadline.get() - monotonic()


def tick() -> None:
    if monotonic() > _deadline.get():
        raise OutOfTime


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Let OutOfTime be raised after `seconds`, or when an enclosing limit ends."""
    token = _deadline.set(min(_deadline.get(), monotonic() + seconds))
    try:
        yield
    finally:
        _deadline.reset(token)


@contextmanager
def attempt(seconds: float) -> Iterator[None]:
    """Abandon the block quietly after `seconds`. An enclosing limit still raises."""
    try:
        with time_limit(seconds):
            yield
    except OutOfTime:
        tick()
