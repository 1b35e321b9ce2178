"""A shape has no weights: refuse terms whose value would depend on the zeros that stand in."""

from functools import lru_cache

from ..kernel.errors import LimitError
from ..kernel.sorts import LAYER
from ..kernel.terms import BINDERS, Term, subterms
from .scope import Scope
from .syntax import Source, Syntax

# How much of a value is meaningful: all, only its architecture, or nothing.
KNOWN, SHAPED, UNKNOWN = range(3)

_SIZES = ("rows", "cols", "depth", "width")
_ASSEMBLED = ("layer", "network")
Levels = tuple[int | Term, ...]  # innermost binder first; a recursive constant stands for itself


def refuse_weights_of_shapes(term: Term, scope: Scope, source: Source, at: Syntax) -> None:
    if not _mentions_shape(term):
        return
    try:
        level = _Analysis(scope.root).level(term, ())
    except RecursionError:
        raise source.error(at, "the definitions are nested too deeply", LimitError) from None
    if level == UNKNOWN or (level == SHAPED and term.sort == LAYER):
        advice = "write `f in Net, architecture(f) == shape(...)` and ask about f"
        raise source.error(at, f"a shape has no weights, but this depends on them; {advice}")


@lru_cache(maxsize=4096)
def _constants(term: Term) -> frozenset[Term]:
    return frozenset(part for part in subterms(term) if part.op == "const")


def _mentions_shape(term: Term) -> bool:
    seen: set[Term] = set()
    pending = [term]
    while pending:
        found = _constants(pending.pop()) - seen
        seen |= found
        pending += [part.value.body for part in found if part.value.body is not None]
    return any(part.value.name == "shape" for part in seen)


class _Analysis:
    """A function's level is that of its values at known arguments."""

    def __init__(self, prelude: Scope) -> None:
        self.shape = prelude.constant("shape")
        self.calls: dict[tuple[Term, tuple[int, ...]], int] = {}
        self.done: dict[tuple[Term, Levels], int] = {}

    def level(self, term: Term, bound: Levels) -> int:
        if (term, bound) not in self.done:
            level = self._level(term, bound)
            self.done[term, bound] = level
        return self.done[term, bound]

    def _level(self, term: Term, bound: Levels) -> int:
        if term.op in BINDERS:
            return self.level(term.args[0], (KNOWN, *bound))
        if term.op in ("app", "const", "bound"):
            head, *args = term.args or (term,)
            return self._applied(head, tuple(self.level(arg, bound) for arg in args), bound)
        worst = max([self.level(arg, bound) for arg in term.args], default=KNOWN)
        return UNKNOWN if worst and term.op in ("eq", "ne") else worst

    def _applied(self, head: Term, args: tuple[int, ...], bound: Levels) -> int:
        while head.op == "lambda" and args:
            head, args, bound = head.args[0], args[1:], (args[0], *bound)
        meaning = bound[head.value[0]] if head.op == "bound" else head
        if isinstance(meaning, Term) and meaning.op == "const":
            return self._called(meaning, args)
        if any(args):
            return UNKNOWN
        return meaning if isinstance(meaning, int) else self.level(meaning, bound)

    def _called(self, head: Term, args: tuple[int, ...]) -> int:
        constant, worst = head.value, max(args, default=KNOWN)
        if head is self.shape:
            return max(worst, SHAPED)
        if constant.body is None:
            if constant.name == "affine":
                return UNKNOWN if any(args[:2]) else min(worst, SHAPED)
            if worst == SHAPED and constant.name not in _ASSEMBLED:
                return KNOWN if constant.name in _SIZES else UNKNOWN
            return worst
        if worst == KNOWN and not _mentions_shape(head):
            return KNOWN
        if (head, args) not in self.calls:
            recursive = constant.measure is not None
            body, bound = (constant.body.args[0], (head,)) if recursive else (constant.body, ())
            self.calls[head, args] = KNOWN
            earlier = list(self.calls)
            while (found := self._applied(body, args, bound)) > self.calls[head, args]:
                self.calls[head, args] = found
                if not recursive:
                    break
                # What was found under the lower guess may be too low.
                self.calls, self.done = {key: self.calls[key] for key in earlier}, {}
        return self.calls[head, args]
