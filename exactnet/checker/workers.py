"""Tasks on all cores. Forked workers inherit the entries, and send back plain data."""

from __future__ import annotations

import os
import signal
from collections import deque
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ..language import Entry
from .results import Finding

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.process import BaseProcess


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """A queue of entries. Unlike a pool, it loses only one task if a worker is killed."""

    def __init__(self, work: Callable[[Entry], Finding], entries: Sequence[Entry], jobs: int):
        self.queue: deque[Entry] = deque()
        self._work, self._entries = work, entries
        self._numbers = {entry: number for number, entry in enumerate(entries)}
        self._jobs = max(jobs, 1) if hasattr(os, "fork") else 1
        self._processes: dict[Connection, BaseProcess] = {}
        self._busy: dict[Connection, Entry] = {}

    def __bool__(self) -> bool:
        return bool(self.queue or self._busy)

    def next(self) -> tuple[Entry, Finding]:
        if not self._busy and (self._jobs == 1 or len(self.queue) == 1):
            entry = self.queue.popleft()
            return entry, self._work(entry)
        from multiprocessing.connection import wait

        self._hand_out()
        ready = wait(list(self._busy))
        line = next(line for line in self._busy if line in ready)
        entry = self._busy.pop(line)
        try:
            finding = line.recv()
        except (EOFError, OSError):
            self._processes.pop(line).join()
            finding = Finding("crash", f"{entry.place}: the search died, perhaps out of memory")
        self._hand_out()
        return entry, finding

    def close(self) -> None:
        for line, process in self._processes.items():
            process.kill()
            process.join()
            line.close()

    def _hand_out(self) -> None:
        while self.queue and len(self._busy) < self._jobs:
            line = next((x for x in self._processes if x not in self._busy), None) or self._start()
            self._busy[line] = self.queue.popleft()
            line.send(self._numbers[self._busy[line]])

    def _start(self) -> Connection:
        from multiprocessing import get_context

        context = get_context("fork")
        ours, theirs = context.Pipe()
        self._processes[ours] = context.Process(target=self._serve, args=(theirs,), daemon=True)
        self._processes[ours].start()
        theirs.close()
        return ours

    def _serve(self, line: Connection) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
        for inherited in self._processes:  # so that the line closes if the parent is killed
            inherited.close()
        try:
            while True:
                line.send(self._work(self._entries[line.recv()]))
        except (EOFError, OSError):
            return
