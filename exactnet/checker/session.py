"""What a REPL knows. A statement changes it only once it has succeeded."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count
from pathlib import Path
from typing import Any

from ..files import read_text, write_atomically
from ..kernel.errors import Error, LimitError
from ..kernel.sorts import BOOL
from ..language import Claim, Scope, as_text, parse_given, parse_term, read_source, standard
from ..language.syntax import clean, masked
from . import display
from .questions import Answer, geometric_answer, settle, value_of
from .running import Options, check, check_entries

ENTRIES = ("define", "theorem", "axiom", "structure", "sort")
COMMANDS = ("given", "let", "load", "import", "save", "context", "forget", "undo", "timeout")
_HEADER = "# Saved from the exactnet REPL."


@dataclass(frozen=True)
class _State:
    scope: Scope
    givens: tuple[str, ...] = ()
    work: tuple[str | Path, ...] = ()  # the entries of the file to save, and what it imports


class Session:
    def __init__(self, timeout: float = 10, scope: Scope | None = None) -> None:
        self.timeout = timeout
        self._states = [_State(standard() if scope is None else scope)]

    @property
    def scope(self) -> Scope:
        return self._states[-1].scope

    @property
    def given(self) -> str:
        return ", ".join(self._states[-1].givens)

    def execute(self, statement: str) -> Answer:
        text = clean(statement).strip()
        word = first_word(text)
        if word in ENTRIES:
            return self._enter(text)
        line = " ".join(_without_comments(text).split("\n")).strip()
        if word not in COMMANDS:
            return self._ask(line)
        command = "load" if word == "import" else word
        answer: Answer = getattr(self, f"_{command}")(line[len(word) :].strip())
        return answer

    def _change(self, **changes: Any) -> None:
        self._states.append(replace(self._states[-1], **changes))

    def _ask(self, text: str) -> Answer:
        found = geometric_answer(text, self.given, self.timeout, self.scope)
        if found is not None:
            return found
        expression = parse_term(text, self.given, self.scope, name="input")
        if expression.term.sort != BOOL:
            answer = value_of(text, self.given, self.timeout, self.scope)
            if answer.data["status"] == "proved":
                self._record("show", f"({text}) == {answer.data['value']}", self.given)
            return answer
        verdict = settle(Claim(*expression), self.timeout, self.scope)
        if verdict.status != "unknown":
            self._record("show" if verdict else "refute", text, self.given)
        return Answer(str(verdict), verdict.to_json())

    def _record(self, verb: str, claim: str, given: str) -> None:
        lines = [f"theorem {self._unused('result')}", *[f"given {given}"] * bool(given)]
        self._change(work=(*self._states[-1].work, "\n  ".join([*lines, f"{verb} {claim}"])))

    def _unused(self, stem: str) -> str:
        taken = {*self.scope.names(), *re.findall(r"[\w']+", str(self._states[-1].work))}
        return next(name for n in count(1) if (name := f"{stem}_{n}") not in taken)

    def _given(self, text: str) -> Answer:
        if text:
            givens = (*self._states[-1].givens, text.rstrip(","))
            parse_given(", ".join(givens), self.scope)
            self._change(givens=givens)
        return _said(f"given {self.given}" if self.given else "nothing is given")

    def _let(self, text: str) -> Answer:
        if found := re.fullmatch(r"""([\w']+)\s*=\s*load\(\s*["“'](.*)["”']\s*\)""", text):
            return self.load_network(found[1], found[2])
        local = {var.value[0] for var in parse_given(self.given, self.scope).variables}
        local.update(re.findall(r"\blet\s+([\w']+)", self.given))
        if local.isdisjoint(re.findall(r"[^\W\d][\w']*", text)):
            try:
                read_source(f"let {text}", "input", self.scope)
            except Error:
                pass  # it has variables, or a fault that `given` will report as well
            else:
                return self._enter(f"let {text}")
        return self._given(f"let {text}")

    def _enter(self, text: str, *, checked: bool = True) -> Answer:
        module = read_source(text, "input", self.scope)
        options = Options(timeout=self.timeout, jobs=1)
        run = check_entries(module.entries if checked else [], options)
        rows = [display.row(result) for result in run.results]
        data = {"results": [result.to_json() for result in run.results]}
        if not run:
            return Answer("\n".join([*rows, "It was not added."]), data)
        entry = module.entries[0]
        work = self._renamed(entry.name, text)
        read_source(_file_text(work, Path.cwd()), "the session", lazy=True)  # no name twice
        self._change(scope=module.scope, work=work)
        outcome = "is assumed without proof" if entry.kind == "axiom" else "is defined"
        return Answer("\n".join(rows), data) if rows else _said(f"{entry.name} {outcome}")

    def _renamed(self, name: str, text: str) -> tuple[str | Path, ...]:
        """The work with a new entry. A file has each name once, so an older one gives way."""
        work, word = self._states[-1].work, rf"(?<![^\W\d])(?<!['.]){re.escape(name)}(?![\w'])"
        starts = [i for i, x in enumerate(work) if re.match(rf"\w+\s+{word}", str(x))]
        if not starts:
            return (*work, text)
        old = self._unused(name)
        if first_word(text) == "let":  # its body means the older one
            head, sign, body = text.partition("=")
            text = head + sign + re.sub(word, old, body)
        later = [re.sub(word, old, x) if isinstance(x, str) else x for x in work[starts[0] :]]
        return (*work[: starts[0]], *later, text)

    def _load(self, text: str) -> Answer:
        found = re.fullmatch(r"""["“']?(.+?)["”']?(?:\s+as\s+([\w']+))?""", text)
        if found is None:
            raise Error("name a file: `load lemmas.proof` or `load model.onnx as f`")
        path = Path(os.path.expanduser(found[1]))
        if path.suffix == ".proof":
            return self._load_proofs(path.resolve())
        return self.load_network(found[2] or "f", path)

    def _load_proofs(self, path: Path) -> Answer:
        read_text(path)  # a missing file is a mistake in the command, not a result
        run = check(path, progress=True)
        failures = [result for result in run.entries if not result.ok]
        lines = [*map(display.row, failures), display.summary(run)]
        data = {"results": [result.to_json() for result in run.results]}
        if any(result.fact is None for result in failures):
            return Answer("\n".join([*lines, "The file was not loaded."]), data)
        work = tuple(dict.fromkeys([*self._states[-1].work, path]))
        read_source(_file_text(work, Path.cwd()), "the session", lazy=True)  # no name twice
        scope = read_source(_file_text([path], Path.cwd()), "input", self.scope).scope
        self._change(scope=scope, work=work)
        return Answer("\n".join(lines), data)

    def load_network(self, name: str, path: str | Path) -> Answer:
        """The weights become a definition, so that saved work does not depend on the file."""
        from ..formats import load
        from ..networks import RELU

        network = load(path)
        if network.activation != RELU:
            cause = "networks of the claim language are realized with ReLU; use `exactnet inspect`"
            raise Error(f"{path} has the activation {network.activation.name}, but {cause}")
        layers = [
            f"dense([{', '.join(map(_vector, rows))}], {_vector(bias)})"
            for rows, bias in network.layers
        ]
        body = ",\n    ".join(layers)
        try:
            self._enter(f"define {name} = layers(\n    {body})", checked=False)
        except LimitError:
            cause = f"its {network.params:,} parameters are too many to write out in a claim"
            raise LimitError(f"{path}: {cause}; use `exactnet inspect` or Python") from None
        return _said(f"{name} is a network of architecture {tuple(network.architecture)}")

    def _save(self, text: str) -> Answer:
        path = Path(os.path.expanduser(text.strip("\"“”'")))
        if path.suffix != ".proof":
            raise Error("name a proof file, as in `save work.proof`")
        work = self._states[-1].work
        if not work:
            raise Error("there is nothing to save yet")
        if path.resolve() in work or (path.exists() and not _was_saved(path)):
            raise Error(f"{path} holds other work; choose another name")
        write_atomically(path, f"{_HEADER}\n\n{_file_text(work, path.resolve().parent)}")
        return _said(f"saved {path}; `exactnet check {path}` checks it")

    def _context(self, text: str) -> Answer:
        _refuse_argument("context", text)
        heads = [str(item).partition("\n")[0] for item in self._states[-1].work]
        return _said("\n".join([*heads, self._given("").text]))

    def _forget(self, text: str) -> Answer:
        _refuse_argument("forget", text)
        self._change(givens=())
        return self._given("")

    def _undo(self, text: str) -> Answer:
        _refuse_argument("undo", text)
        if len(self._states) == 1:
            raise Error("there is nothing to undo")
        self._states.pop()
        return self._context("")

    def _timeout(self, text: str) -> Answer:
        if not re.fullmatch(r"[0-9]{1,8}(\.[0-9]+)?", text) or not float(text):
            raise Error("give a positive number of seconds, as in `timeout 30`")
        self.timeout = float(text)
        return _said(f"the time limit is {self.timeout:g} s")


def first_word(text: str) -> str:
    """The keyword that a statement starts with. In `load + 1` or `sort(x)`, it is only a name."""
    found = re.match(r"\s*([a-z]+)(?=\s*$|\s*#|\s+[^\s+*/^<>=!]|\s+/\S)", text)
    return found[1] if found else ""


def statements(lines: Iterable[str]) -> Iterator[str]:
    """One a line, except that an entry goes on while its lines are indented."""
    entry: list[str] = []
    for line in lines:
        line = line.rstrip("\r\n")
        if entry and line[:1].isspace() and line.strip():
            entry.append(line)
            continue
        if entry:
            yield "\n".join(entry)
        entry = [line] if first_word(line) in ENTRIES else []
        if not entry and masked(clean(line)).strip():
            yield line
    if entry:
        yield "\n".join(entry)


def _said(text: str) -> Answer:
    return Answer(text, {"status": "ok", "message": text})


def _refuse_argument(command: str, text: str) -> None:
    if text:
        raise Error(f"`{command}` stands alone on its line")


def _without_comments(text: str) -> str:
    return re.sub(r'("[^"\n]*")|#.*', lambda found: found[1] or "", text)


def _vector(values: Iterable[Any]) -> str:
    texts = [str(x) if isinstance(x, Fraction | int) else as_text(x)[0] for x in values]
    return f"[{', '.join(texts)}]"


def _was_saved(path: Path) -> bool:
    return read_text(path).startswith(_HEADER)


def _file_text(work: Iterable[str | Path], folder: Path) -> str:
    entries = [
        item
        if isinstance(item, str)
        else f'import "{Path(os.path.relpath(item, folder)).as_posix()}"'
        for item in work
    ]
    return "\n\n".join(entries) + "\n"
