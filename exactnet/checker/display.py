"""Results, the axioms beneath them and their proofs, as text."""

from collections import Counter
from textwrap import indent

from ..kernel.normal import normal
from ..kernel.rules import Theorem
from ..kernel.theory import replay
from ..language import show
from ..prover.encoding import bottom_up, premises
from .results import Result, Run, statement_text

_MARGIN = " " * 9


def row(result: Result) -> str:
    finding = result.finding
    title = f"{result.source}: {result.name}" if result.source else result.name
    verdict = result.status if result.ok else "draft" if result.trusted else result.status.upper()
    facts = [f"{finding.seconds:.2f} s"]
    if result.ok and result.fact is not None:
        facts.insert(0, f"axioms: {result.axioms_text}")
    elif not result.ok:
        facts.insert(0, f"expected: {result.expected}")
    details = [result.statement, finding.message, finding.counterexample]
    details += [f"note: {note}" for note in finding.notes]
    lines = [indent(detail, _MARGIN) for detail in details if detail]
    return "\n".join([f"{verdict:<8} {title}  [{'; '.join(facts)}]", *lines])


def axioms(result: Result) -> str:
    if result.certified is None:
        return ""
    found = [lemma for lemma in result.certified.lemma.beneath if lemma.proof is None]
    labels = {"axiom": "axiom", "user": "USER'S AXIOM", "geometry": "geometric computation"}
    lines = sorted(
        f"{labels[lemma.kind]} {lemma.name}: {statement_text(lemma.claim)}"
        for lemma in found
        if lemma.kind != "rule"
    )
    rules = sorted([lemma.name for lemma in found if lemma.kind == "rule"])
    lines += [f"rules, which say what the primitives mean: {', '.join(rules) or 'none'}"]
    return indent("\n".join(lines), _MARGIN)


def derivation(result: Result) -> list[dict[str, object]]:
    """Each step that the kernel replayed; they are numbered from 1."""
    if result.certified is None:
        return []
    lemma = result.certified.lemma
    names = {normal(used.claim.statement): used.name for used in lemma.uses}
    numbers: dict[Theorem, int] = {}
    lines: list[dict[str, object]] = []
    for step in bottom_up(replay(lemma.proof), premises, numbers):
        numbers[step] = len(numbers) + 1
        rule, used = step.step[0], sorted({numbers[premise] for premise in premises(step)})
        if rule == "assume":
            rule = names.get(step.conclusion, "supposed")
        lines.append({"shows": show(step.conclusion), "by": rule, "from": used})
    return lines


def steps(result: Result) -> str:
    if result.entry is None or result.certified is None:
        return ""
    lines = ["As written:", indent(result.entry.text.strip(), "  "), "As the kernel replayed it:"]
    for number, step in enumerate(derivation(result), 1):
        reason = f"{step['by']} {str(step['from'])[1:-1]}".strip()
        lines.append(f"{number:>4}. {step['shows']}  [{reason}]")
    return indent("\n".join(lines), _MARGIN)


def summary(run: Run) -> str:
    counts = Counter(
        result.status if result.ok else "drafted, not proved" if result.trusted else "FAILED"
        for result in run.entries
    )
    order = ("proved", "refuted", "defined", "assumed", "drafted, not proved", "FAILED")
    names = {"refuted": "refuted as expected", "assumed": "assumed without proof"}
    parts = [f"{counts[key]} {names.get(key, key)}" for key in order if counts[key]]
    cached = f"; {run.cached} from the cache" if run.cached else ""
    times = f"{run.seconds:.2f} s, of which the kernel's replay {run.replay_seconds:.2f} s"
    return f"{', '.join(parts)} ({times}{cached})"
