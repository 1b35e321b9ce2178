"""Checking entries and all that they need. A result resting on a failed one is not proved."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache as memoized
from time import perf_counter
from typing import Any

from ..kernel.errors import Error
from ..kernel.terms import subterms
from ..language import Entry, Fact, Scope, prelude, standard
from ..language.scope import FACT, VALUE
from ..prover import cache
from ..prover.encoding import term_parts
from ..prover.lemmas import (
    Derivation,
    asserted,
    cache_key,
    recall,
    replay,
    scope_of,
)
from .attempts import Task, located, perform, whole_file
from .results import Finding, Result, Run
from .selection import is_bundled, select
from .settling import settle
from .workers import Workers, cores


@dataclass(frozen=True)
class Options:
    timeout: float = 120.0  # seconds for each entry
    jobs: int = 0  # 0 for all cores
    cache: bool = True  # replay proofs found earlier instead of searching again
    trust: bool = False  # leave unchecked what the entries use; they are then not proved
    instances: float | None = None  # seconds to look for values that meet a theorem's hypotheses
    progress: bool = False


def check(*targets: str | os.PathLike[str], **options: Any) -> Run:
    """Check proof files, or entries by name or source label; by default, the bundled suite."""
    start = perf_counter()
    entries, unreadable = select([os.fspath(target) for target in targets])
    run = check_entries(entries, Options(**options))
    run.entries += unreadable
    run.seconds = perf_counter() - start
    return run


def check_entries(entries: Sequence[Entry], options: Options) -> Run:
    return _Checker(entries, options).run()


class _Checker:
    def __init__(self, requested: Sequence[Entry], options: Options) -> None:
        self.requested, self.options = dict.fromkeys(requested), options
        self.results: dict[Entry, Result] = {}
        self.needs: dict[Entry, list[Entry]] = {}
        self.derivations: dict[Entry, Derivation] = {}
        self.pending = list(reversed(requested))
        self.replay_seconds, self.cached = 0.0, 0
        files = {id(entry.scope.table): entry for entry in requested}
        visible = [found for entry in files.values() for found in whole_file(entry).entries()]
        everything = list(dict.fromkeys([*visible, *requested]))
        self.workers = Workers(self.work, everything, options.jobs or cores())

    def run(self) -> Run:
        start = perf_counter()
        with closing(self.workers), _progress(self.options.progress) as bar:
            while self.pending or self.workers:
                if self.pending:
                    self.begin(self.pending.pop())
                else:
                    self.receive(*self.workers.next())
                if bar is not None:
                    bar.total = len(self.results) + len(self.pending)
                    bar.update(len(self.needs) - bar.n)
        settle(self.results, self.needs, self.derivations)
        results = [result for result in self.results.values() if not result.requested]
        results += [self.results[entry] for entry in self.requested]
        return Run(results, perf_counter() - start, self.replay_seconds, self.cached)

    def instance_seconds(self, entry: Entry) -> float:
        if entry.kind != "theorem":
            return 0
        if self.options.instances is not None:
            return self.options.instances if entry in self.requested else 0
        return 0.5 if not is_bundled(entry) else 0.02 if entry.value.source else 0

    def work(self, entry: Entry) -> Finding:
        return perform(Task(entry, self.options.timeout, self.instance_seconds(entry)))

    def begin(self, entry: Entry) -> None:
        """Settle what needs no search, and queue the rest."""
        if entry in self.results:
            return
        result = Result(entry.name, entry.place, Finding("defined"), entry)
        result.requested = entry in self.requested
        self.results[entry] = result
        try:
            result.fact = entry.value if isinstance(entry.value, Fact) else None
        except Error as error:
            result.finding = Finding("error", located(entry.place, str(error)))
            self.needs[entry] = []
            return
        if entry.kind == "axiom":
            result.finding = Finding("assumed")
        if entry.kind not in ("theorem", "define"):
            self.depend(entry, ())
        elif entry.kind == "define" or not self.from_cache(entry):
            self.workers.queue.append(entry)

    def from_cache(self, entry: Entry) -> bool:
        if not self.options.cache or (self.options.instances and entry in self.requested):
            return False
        start = perf_counter()
        record = cache.load(cache_key(entry))
        derivation = recall(entry, record)
        if derivation is None:
            return False
        notes = record.get("notes")
        if not isinstance(notes, list) and self.instance_seconds(entry):
            return False  # it was stored without a look at the hypotheses
        result = self.results[entry]
        notes = [str(note) for note in notes] if isinstance(notes, list) else []
        result.finding = Finding(result.expected, record=record, notes=notes)
        result.finding.seconds = perf_counter() - start
        self.replay_seconds += result.finding.seconds
        self.cached += 1
        self.derivations[entry] = derivation
        self.depend(entry, derivation.uses)
        return True

    def receive(self, entry: Entry, finding: Finding) -> None:
        result = self.results[entry]
        result.finding, uses = finding, tuple[Entry, ...]()
        if finding.record is not None:
            fact, start = entry.value, perf_counter()
            claim = asserted(fact) if result.ok else fact.claim
            try:
                self.derivations[entry] = replay(claim, finding.record, scope_of(fact))
                uses = self.derivations[entry].uses
                if result.ok:
                    notes = finding.notes if self.instance_seconds(entry) else None
                    cache.store(cache_key(entry), finding.record | {"notes": notes})
            except Error as error:
                message = f"{entry.place}: the kernel refused the proof that was found: {error}"
                result.finding = Finding("unknown", message)
            self.replay_seconds += perf_counter() - start
        if finding.uses:
            uses = tuple(x for x in whole_file(entry).entries(FACT) if x.name in finding.uses)
        self.depend(entry, uses)

    def depend(self, entry: Entry, uses: Iterable[Entry]) -> None:
        self.needs[entry] = [used for used in uses if used.kind == "theorem"]
        self.needs[entry] += _definitions(entry)
        if not self.options.trust:
            self.pending += self.needs[entry]


def _definitions(entry: Entry) -> list[Entry]:
    """The definitions that an entry speaks of. Built-in ones are checked with the suite."""
    if entry.kind == "define":
        terms = list(term_parts(entry.value.term))
    else:
        terms = [entry.value.goal] if isinstance(entry.value, Fact) else []
    constants = {part for term in terms for part in subterms(term) if part.op == "const"}
    names = {constant.value.name for constant in constants}
    exempt = _entries(prelude() if is_bundled(entry) else standard())
    return [
        found
        for found in entry.scope.entries(VALUE)
        if found.name in names and found not in exempt and found.kind == "define"
        if found.is_read and found.value.term in constants
    ]


@memoized
def _entries(scope: Scope) -> frozenset[Entry]:
    return frozenset(scope.entries())


@contextmanager
def _progress(wanted: bool) -> Iterator[Any]:
    if not (wanted and sys.stderr.isatty()):
        yield None
        return
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # its thread must not be running when workers are forked
    with tqdm(unit=" results", delay=1, leave=False, miniters=0) as bar:
        yield bar
