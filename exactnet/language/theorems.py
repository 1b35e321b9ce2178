"""The entries `theorem`, `axiom` and `rule`, and the steps of proofs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from lark import Token

from ..kernel.errors import Error
from ..kernel.sorts import BOOL, INT, Sort
from ..kernel.terms import Term, instantiate, make, node, replace, variable
from . import layout
from .calls import keyword
from .claims import Statement, read_statement
from .context import Declared
from .entries import (
    Block,
    Case,
    Claim,
    Fact,
    Have,
    Hint,
    Induction,
    Obtain,
    Reasons,
    Step,
    Take,
    Use,
)
from .expressions import Elaborator, quantifier, unlabelled
from .families import close, placeholder
from .layout import Outline, Piece
from .scope import FACT, VALUE, Definition, Scope
from .syntax import Source, Syntax, bare, name_of, parts, unquoted


def read_fact(piece: Piece, scope: Scope) -> Fact:
    source = Source(piece.place.file)
    header, steps = layout.proof(piece)
    name, remarks, givens, verb, conclusion, trailers = header.parse("theorem").children
    given = [item for items in givens.children for item in items.children]
    statement = read_statement(scope, (source, given), (source, conclusion), BOOL)
    kind = piece.keyword
    if kind == "axiom" and scope.parent is not None:
        kind = "user"
    fact = Fact(str(name), kind, Claim(*statement.expression), piece.place)
    fact.scope, fact.text = scope, piece.text
    for word, text in (remark.children for remark in remarks.children):
        if word not in ("source", "note") or getattr(fact, word):
            raise source.error(word, 'expected one `source "..."` and one `note "..."` at most')
        setattr(fact, word, unquoted(text))
    reasons = [tree for tree in trailers.children if tree.data == "reasons"]
    if kind != "theorem" and (steps or reasons or verb == "refute"):
        raise source.error(name, f"only a theorem can have a proof or `refute`; {name} is assumed")
    if verb == "refute":
        fact.kind = "refute"
    for tree in trailers.children:
        if tree.data == "automatic":
            _mark_automatic(fact, statement.reader, tree)
    fact.read_steps = lambda: _Proof(fact, statement).read(layout.outline(steps), reasons)
    return fact


def _mark_automatic(fact: Fact, reader: Elaborator, tree: Syntax) -> None:
    word, triggers = tree.children
    if fact.kind == "refute":
        raise reader.error(word, "a statement that is expected to be false cannot be automatic")
    if word == "rewrite" and triggers is None:
        fact.rewrite = True
    elif word == "on" and triggers is not None and not fact.triggers:
        fact.triggers = tuple(map(reader.read, parts(triggers)))
    else:
        raise reader.error(word, "expected `automatic rewrite` or one `automatic on TERM, ...`")


def needed_names(piece: Piece, scope: Scope) -> frozenset[str]:
    """Constants that an automatic fact's patterns call, told from its text without parsing it."""
    text = layout.proof(piece)[0].mask
    patterns = re.findall(r"\bautomatic\s+on\b(.*?)(?=\bby\b|\bautomatic\b|\Z)", text, re.DOTALL)
    if re.search(r"\bautomatic\s+rewrite\b", text):
        patterns += re.findall(
            r"\bshow\s+([\w']+\(.*?)(?:[=<>≤≥]|\biff\b|\bautomatic\b)", text, re.S
        )
        if re.search(r"\b(implies|forall|and)\b", text.partition("show")[2]) or len(patterns) != 1:
            return frozenset()
    # compose may stand for compose_all, and a local name may hide a constant.
    skipped = {"compose"} if re.search(r"\b(repeat|each)\b", text) else set()
    skipped.update(re.findall(r"([\w']+)\s*(?:,|\bin\b|∈)", text), re.findall(r"let\s+(\w+)", text))
    called = set(re.findall(r"(?<![\w'.])([\w']+)\(", " ".join(patterns))) - skipped
    entries = [scope.find(VALUE, name) for name in called]
    return frozenset(entry.name for entry in entries if entry and entry.kind != "let")


class _Goal(NamedTuple):
    """What induction needs to know of a block."""

    variables: tuple[Term, ...] = ()
    hypotheses: tuple[Term, ...] = ()
    conclusion: Term = node("true")


class _Proof:
    def __init__(self, fact: Fact, statement: Statement) -> None:
        self.fact, self.reader, self.labels = fact, statement.reader, dict(statement.labels)
        self.goal = _Goal(*statement.expression)
        if fact.kind == "refute":
            self.reader = Elaborator(statement.reader.scope, statement.reader.source)
            self.labels, self.goal = {}, _Goal()
            for name, value in statement.reader.names.items():
                if isinstance(value, Term) and not value.free:
                    self.reader.names[name] = value
        self.taken = {var.value[0] for var in self.goal.variables}

    def read(self, outlines: list[Outline], reasons: Sequence[Syntax]) -> tuple[Step, ...]:
        first = 1 if outlines and outlines[0].step.keyword == "induction" else 0
        with self._nested():
            steps = self._steps(outlines[:first], self.goal)
            steps += [Use(self.reader.source.place(by), self._reasons(by)) for by in reasons]
            return (*steps, *self._steps(outlines[first:], None if first else self.goal))

    @contextmanager
    def _nested(self) -> Iterator[None]:
        saved = self.labels, self.taken
        self.labels, self.taken = dict(self.labels), set(self.taken)
        try:
            with self.reader.local():
                yield
        finally:
            self.labels, self.taken = saved

    def _variable(self, written: str, sort: Sort) -> Term:
        name = str(written)
        while name in self.taken:
            name += "'"
        self.taken.add(name)
        self.reader.names[str(written)] = var = variable(name, sort)
        return var

    def _know(self, label: Token | str | None, formula: Term) -> None:
        self.reader.known += (formula,)
        if label is not None:
            self.labels[str(label)] = formula

    def _error(self, step: Piece, cause: str) -> Error:
        return self.reader.source.error(step.place, cause)

    def _steps(self, outlines: Sequence[Outline], goal: _Goal | None) -> list[Step]:
        """`goal` is None once it is too late for an induction."""
        steps: list[Step] = []
        for piece, block in outlines:
            if block and piece.keyword not in ("have", "obtain", "case"):
                cause = f"this step is indented under `{piece.keyword}`, which opens no block"
                raise self._error(block[0].step, cause)
            if piece.keyword == "let":
                tree = piece.parse("abbreviation")
                self.reader.names[str(tree.children[0])] = self.reader.abbreviation(tree)
            elif piece.keyword == "induction":
                steps.append(self._induction(piece, None if steps else goal))
            elif piece.keyword == "use":
                steps.append(Use(piece.place, self._reasons(piece.parse("reasons", "by"))))
            else:
                steps.append(self._step(piece, block))
        return steps

    def _step(self, piece: Piece, block: list[Outline]) -> Step:
        items, where, by = piece.parse("step").children
        if (where is not None) != (piece.keyword == "obtain"):
            raise self._error(piece, "`where` goes with obtain: `obtain x in Real where x > 0`")
        if piece.keyword == "take":
            if by is not None:
                raise self._error(piece, "`take` has no reasons; put them in a `use` step")
            return Take(piece.place, tuple(map(self.reader.read, parts(items))))
        label, tree = unlabelled(items.children[0])
        if piece.keyword == "obtain":
            return self._obtain(piece, label, [tree, *items.children[1:], *parts(where)], block, by)
        if len(items.children) > 1:
            cause = f"`{piece.keyword}` takes one formula; join several with `and`"
            raise self.reader.error(items.children[1], cause)
        formula = self.reader.term(tree, BOOL)
        with self._nested():
            if piece.keyword == "case":
                self._know(label, formula)
                return Case(piece.place, formula, self._block(_Goal(), block, by))
            proof = self._block(self._open(bare(tree), formula), block, by)
        self._know(label, formula)
        return Have(piece.place, formula, proof)

    def _block(self, goal: _Goal, outlines: list[Outline], by: Syntax | None) -> Block:
        steps = tuple(self._steps(outlines, goal))
        return Block(goal.variables, steps, Reasons() if by is None else self._reasons(by))

    def _open(self, tree: Syntax, formula: Term) -> _Goal:
        """Bring the variables and conditions of a written `forall` into scope."""
        variables: list[Term] = []
        while quantifier(tree) == "forall":
            labels = []
            for item in self.reader.declarations(parts(tree.children[1])):
                if isinstance(item, Declared):
                    variables.append(self._variable(item.name, item.sort))
                    formula = instantiate(formula.args[0], variables[-1:])
                elif item.data == "let":
                    self.reader.names[str(item.children[0])] = self.reader.abbreviation(item)
                else:
                    labels.append(unlabelled(item)[0])
            if labels:
                premise, conclusion = formula.args
                for label, condition in zip(labels, premise.args, strict=True):
                    self._know(label, condition)
                return _Goal(tuple(variables), premise.args, conclusion)
            tree = bare(tree.children[2])
        return _Goal(tuple(variables), (), formula)

    def _obtain(
        self,
        piece: Piece,
        label: Token | None,
        items: list[Syntax],
        block: list[Outline],
        by: Syntax | None,
    ) -> Obtain:
        with self._nested():
            proof = self._block(_Goal(), block, by)
        variables, conditions = [], []
        for item in self.reader.declarations(items):
            if isinstance(item, Declared):
                variables.append(self._variable(item.name, self.reader.required(item).sort))
            else:
                own_label, tree = unlabelled(item)
                conditions.append(self.reader.term(tree, BOOL))
                self._know(own_label, conditions[-1])
        if not variables or not conditions:
            raise self._error(piece, "expected `obtain x in Real where ...`")
        formula = conditions[0] if len(conditions) == 1 else make("and", conditions)
        self._know(label, formula)
        return Obtain(piece.place, tuple(variables), formula, proof)

    def _induction(self, piece: Piece, goal: _Goal | None) -> Induction:
        if goal is None:
            raise self._error(piece, "`induction` must be the first step of its block")
        if not re.match(r"\s*induction\s+[\w']+\s+from\b", piece.mask):
            raise self._error(
                piece, "expected `induction n from 1`: a variable and its least value"
            )
        name, _, lowest = piece.parse("induction").children
        var = self.reader.names.get(name)
        if not isinstance(var, Term) or var not in goal.variables or var.sort != INT:
            cause = f"{name} is not an integer variable of the statement that this block proves"
            raise self.reader.error(name, cause)
        start = self.reader.term(lowest, INT)
        if any(other.value in start.free for other in goal.variables):
            raise self.reader.error(lowest, "the start must not mention the statement's variables")
        written = {id(value): key for key, value in self.reader.names.items()}
        copies = {v: placeholder(written.get(id(v), v.value[0]), v.sort) for v in goal.variables}
        earlier = [node("le", start, copies[var]), node("lt", copies[var], var)]
        premise = make("and", [*earlier, *[replace(h, copies) for h in goal.hypotheses]])
        body = node("implies", premise, replace(goal.conclusion, copies))
        self.labels["ih"] = hypothesis = close("forall", list(copies.values()), body)
        return Induction(piece.place, var, start, hypothesis)

    def _reasons(self, tree: Syntax) -> Reasons:
        hints, unfold = [], []
        for item in parts(tree.children[-1]):
            head, args = item.children if item.data == "call" else (item, None)
            name = name_of(head)
            if name is None:
                raise self.reader.error(
                    item, "a reason is a label, or a fact's or definition's name"
                )
            formula = self.labels.get(name)
            if formula is None and (fact := self.reader.scope.fact(name)) is not None:
                formula = fact.goal
                if fact not in self.fact.cited:
                    self.fact.cited.append(fact)
            if formula is not None:
                hints.append(Hint(formula, self._values(name, formula, parts(args))))
            else:
                unfold.append(self._definition(head.children[0], args))
        return Reasons(tuple(hints), tuple(unfold), len(tree.children) == 2)

    def _definition(self, name: Token, args: Syntax | None) -> Term:
        scope = self.reader.scope
        entry = scope.find(VALUE, name)
        if entry is None:
            raise self.reader.unknown(name, "reason", FACT, [*self.labels, *scope.names(VALUE)])
        if not isinstance(entry.value, Definition) or entry.kind != "define":
            raise self.reader.error(name, f"{name} has no definition to unfold")
        if args is not None:
            raise self.reader.error(name, f"to unfold {name}, name it without arguments")
        return entry.value.term

    def _values(self, name: str, formula: Term, args: Sequence[Syntax]) -> tuple[Term | None, ...]:
        binders = []
        while formula.op == "forall":
            binders.append(formula.value)
            formula = formula.args[0]
        names = [binder for binder, _ in binders]
        has = f"the variables {', '.join(names)}" if names else "no variables to give values to"
        values: dict[int, Term | None] = {}
        for position, arg in enumerate(args):
            named = keyword(arg)
            if named is not None:
                position = names.index(named[0]) if named[0] in names else len(names)
            if position >= len(names):
                raise self.reader.error(arg, f"{name} has {has}")
            if values.get(position) is not None:
                raise self.reader.error(arg, f"{names[position]} is given twice")
            tree = arg if named is None else named[1]
            is_open = name_of(tree) == "_"
            values[position] = None if is_open else self.reader.term(tree, binders[position][1])
        return tuple(values.get(at) for at in range(max(values, default=-1) + 1))
