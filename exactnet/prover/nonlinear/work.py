"""A counted budget, so that a search ends at the same place on every machine."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress


class GiveUp(Exception):
    """The work is spent, or the facts are seen to be consistent."""


class Meter:
    """The work done in all cases together. A unit is roughly a tenth of a millisecond."""

    def __init__(self, allowed: int) -> None:
        self.allowed, self.work, self._reserve = allowed, 0, 2 * allowed

    def refund(self, since: int) -> None:
        """A closed case is progress: its cost is given back, while the reserve lasts."""
        amount = min(self.work - since, self._reserve)
        self.work, self._reserve = self.work - amount, self._reserve - amount

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > self.allowed:
            raise GiveUp

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Abandon the block quietly once it has used a third of what is left."""
        allowed, self.allowed = self.allowed, (2 * self.work + self.allowed) // 3
        try:
            with suppress(GiveUp):
                yield
        finally:
            self.allowed = allowed
