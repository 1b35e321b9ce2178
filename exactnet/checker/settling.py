"""The final verdicts: a result that rests on a failed or unchecked one is not proved."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ..language import Entry
from ..prover.encoding import bottom_up
from ..prover.lemmas import ACCEPTED, Derivation, assumed
from .results import Result

Needs = Mapping[Entry, Sequence[Entry]]


def settle(
    results: Mapping[Entry, Result], needs: Needs, derivations: Mapping[Entry, Derivation]
) -> None:
    """Theorems use only earlier theorems, but a definition may need a later one about itself."""
    users = defaultdict(list)
    for entry, needed in needs.items():
        for used in needed:
            users[used].append(entry)
    failed = _above([entry for entry, x in results.items() if not _is_usable(x)], users)
    trusted = _above([x for x in users if x not in results and x.kind == "theorem"], users)
    sound = []
    for entry, result in results.items():
        ACCEPTED.pop(entry, None)
        finding = result.finding
        if not result.ok and entry not in derivations:
            continue
        if entry in failed:
            finding.status = "unknown"
            finding.message = (
                f"{entry.place}: it rests on what is not proved: {_list(failed[entry])}"
            )
        elif entry in trusted:
            finding.status, result.trusted = "unknown", sorted(trusted[entry])
            finding.message = f"NOT PROVED: its steps hold, taking on trust {_list(trusted[entry])}"
        elif not result.ok:
            finding.message = f"{entry.place}: the statement is true, but is marked `refute`"
        elif finding.geometric:
            ACCEPTED[entry] = assumed(entry.name, "geometry", entry.value.claim)
        elif entry in derivations:
            sound.append(entry)

    def derived(entry: Entry) -> list[Entry]:
        return [used for used in derivations[entry].uses if used in derivations]

    for root in sound:
        for entry in bottom_up(root, derived, ACCEPTED):
            ACCEPTED[entry] = derivations[entry].lemma(entry.name)


def _is_usable(result: Result) -> bool:
    """A witness refutes a statement, but gives the kernel no theorem to build on."""
    return result.ok and result.finding.witness is None


def _above(causes: Iterable[Entry], users: Needs) -> dict[Entry, set[str]]:
    """For each entry that rests on some of the causes, their names."""
    found = defaultdict(set)
    for cause in causes:
        seen, pending = {cause}, [cause]
        while pending:
            for user in set(users.get(pending.pop(), ())) - seen:
                seen.add(user)
                pending.append(user)
                found[user].add(cause.name)
    return found


def _list(names: set[str]) -> str:
    return ", ".join(sorted(names))
