"""One claim or expression, put to the prover and, where that fits, to exact geometry."""

import os
import re
from time import monotonic
from typing import Any, NamedTuple

from ..kernel.errors import Error
from ..language import Claim, Scope, as_text, parse_claim, read_file, show, standard
from ..language.scope import VALUE
from ..prover.backstop import hard_limit
from ..prover.clock import OutOfTime, attempt
from ..prover.decide import decide
from ..prover.verdict import EXIT_CODES, Verdict
from .geometric import decide_by_geometry, may_be_geometric


class Answer(NamedTuple):
    text: str
    data: dict[str, Any]

    @property
    def code(self) -> int:
        return EXIT_CODES.get(self.data.get("status", ""), 0)


def prove(
    claim: Any, given: Any = "", timeout: float = 10, file: str | os.PathLike[str] | None = None
) -> Verdict:
    """Decide a claim, given as text or sympy. It may use the entries of a proof file."""
    scope = load_proofs(file)
    return settle(parse_claim(*as_text(claim, given), scope), timeout, scope)


def query(
    expression: Any,
    given: Any = "",
    timeout: float = 10,
    file: str | os.PathLike[str] | None = None,
) -> Any:
    """A proved closed form or an exact value, as a sympy expression."""
    from ..prover.queries import query as closed_form

    return closed_form(expression, given, timeout, load_proofs(file))


def load_proofs(file: str | os.PathLike[str] | None) -> Scope:
    """A file's scope, if its definitions are sound. Its theorems are checked when they are used."""
    if file is None:
        return standard()
    from .running import Options, check_entries

    scope = read_file(file).scope
    definitions = [entry for _, entry in scope.table.values() if entry.kind == "define"]
    for result in check_entries(definitions, Options(jobs=1)).results:
        raise Error(result.finding.message)
    return scope


def settle(claim: Claim, timeout: float, scope: Scope) -> Verdict:
    """The kernel has the first try, since only its verdicts have certificates."""
    if not may_be_geometric(claim):
        return decide(claim, timeout, scope)
    start = monotonic()
    verdict = decide(claim, min(timeout, 15) / 5, scope)
    if verdict.status != "unknown":
        return verdict
    with attempt(timeout - (monotonic() - start)):
        found = decide_by_geometry(claim)
        if found is not None and found.status != "unknown":
            return found
    left = timeout - (monotonic() - start)
    return decide(claim, left, scope) if left > timeout / 5 else verdict


def geometric_answer(text: str, given: str, timeout: float, scope: Scope) -> Answer | None:
    """For a call of `pieces`, `lipschitz` and the like, which are no terms of the language."""
    call = re.match(r"\s*(\w+)\s*\(", text)
    if call is None or scope.find(VALUE, call[1]) is not None:
        return None
    from ..geometry import geometric_query

    try:
        with hard_limit(timeout):
            found = geometric_query(text, given, scope)
    except OutOfTime:
        note = f"no answer in {timeout:g} s"
        return Answer(f"unknown: {note}", {"status": "unknown", "notes": [note]})
    return None if found is None else Answer(str(found), found.to_json())


def value_of(text: str, given: str, timeout: float, scope: Scope) -> Answer:
    from ..prover.queries import answer

    value, verdict = answer(text, given, timeout, scope)
    if verdict.exit_code:
        return Answer(str(verdict), verdict.to_json())
    details = str(verdict).replace("\n  ", "\n    ")
    return Answer(f"{show(value)}\n  {details}", verdict.to_json() | {"value": show(value)})
