"""A bound on the kernel's work, since a short input can stand for an enormous term.

A step takes about a microsecond. Running out is a refusal, so no verdict depends on the count.
"""

from collections.abc import Callable
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from typing import Any, TypeVar

from flint import fmpq

from .errors import LimitError

MAX_STEPS = 5_000_000  # for one normal form, or for a certificate on top of its share
STEPS_PER_ENTRY = 200  # the share of each term and step of a proof
MAX_NUMBER_BITS = 4_000_000

Result = TypeVar("Result")


@dataclass(slots=True)
class Budget:
    steps: int = MAX_STEPS

    def run(self, function: Callable[..., Result], *args: Any) -> Result:
        """Charge the call to this budget. In a copied context, no interrupt can leave it set."""
        context = copy_context()
        context.run(current.set, self)
        return context.run(function, *args)


current: ContextVar[Budget | None] = ContextVar("budget", default=None)


def spend(steps: int) -> None:
    budget = current.get()
    if budget is not None:
        budget.steps -= steps
        if budget.steps < 0:
            raise LimitError("a term or a proof is too large to work out")


def weighed(value: fmpq) -> fmpq:
    """The number, once its length is paid for."""
    if (bits := value.height_bits()) > 64:
        if bits > MAX_NUMBER_BITS:
            raise LimitError(f"a number has more than {MAX_NUMBER_BITS:,} bits")
        spend(bits // 32)
    return value
