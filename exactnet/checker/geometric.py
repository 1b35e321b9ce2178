"""Claims that the kernel's search and exact geometry share."""

from ..kernel.sorts import NET
from ..kernel.terms import subterms
from ..language import Claim
from ..prover.search import undefined
from ..prover.verdict import Verdict


def may_be_geometric(claim: Claim) -> bool:
    names = {part.value.name for part in subterms(claim.statement) if part.op == "const"}
    return "realize" in names and all(var.sort != NET for var in claim.variables)


def decide_by_geometry(claim: Claim) -> Verdict | None:
    """A verdict on the realizations of concrete networks; None for any other claim."""
    if not may_be_geometric(claim):
        return None
    from ..geometry import decide_geometric  # with numpy, which other claims need not wait for

    verdict = decide_geometric(claim)
    # Only built-in facts may show definedness here: no certificate would record any other.
    if verdict is not None and verdict.status == "proved" and undefined(claim):
        return None
    return verdict
