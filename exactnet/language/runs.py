"""From a count and a family back to an argument list: the inverse of `families.concatenate`."""

from ..kernel.definedness import call_body
from ..kernel.normal import normal
from ..kernel.polynomials import polynomial
from ..kernel.sorts import INT
from ..kernel.terms import ONE, ZERO, Term, instantiate, node, replace
from .families import Run, close, placeholder

MAX_SPREAD = 1_000  # items of a matrix row that are written out; past this it stays a function


def runs(size: Term, family: Term, is_normal: bool) -> list[Run]:
    whole = [Run(size, family, varies=True)]
    if family.op != "lambda" or family.value[0]:
        return whole
    index = placeholder("", INT)
    leaves = _leaves(instantiate(family.args[0], [index]), index, size)
    if len(leaves) == 1:
        return whole if index.value in leaves[0][1].free else [Run(size, leaves[0][1])]
    found, start = [], ZERO
    written = size.args if size.op == "add" and len(size.args) == len(leaves) else ()
    for position, (end, item) in enumerate(leaves):
        length = normal(node("sub", end, start))
        if written and normal(written[position]) is length:
            length = written[position]
        varies = index.value in item.free
        if length.value < 0 if length.op == "num" else varies and is_normal:
            return whole
        if varies:
            item = close("lambda", [index], _from_one(item, index, start))
        found.append(Run(length, item, varies))
        start = end
    return found


def _from_one(item: Term, index: Term, start: Term) -> Term:
    """The item at `start + index`, without the `index - start` that concatenation put in."""
    if start is ZERO:
        return item
    other = placeholder("", INT)
    offsets = node("sub", index, start), node("add", index, normal(node("neg", start)))
    moved = {**dict.fromkeys(offsets, other), index: node("add", other, start)}
    return call_body(close("lambda", [other], replace(item, moved)), [index])


def _leaves(body: Term, index: Term, end: Term) -> list[tuple[Term, Term]]:
    """Each branch of a tree of tests `index <= cut`, with the last index that takes it."""
    if body.op != "if" or index.value not in body.args[0].free or body.args[0].op != "le":
        return [(end, body)]
    test, yes, no = body.args
    margin = normal(node("sub", test.args[1], test.args[0]))
    slope = polynomial(margin).get((index,), 0)
    if slope == -1:
        cut = normal(node("add", margin, index))
    else:
        cut, yes, no = normal(node("sub", index, node("add", margin, ONE))), no, yes
    if index.value in cut.free or cut.sort != INT:
        return [(end, body)]
    return _leaves(yes, index, cut) + _leaves(no, index, end)


def spread(size: Term, family: Term) -> list[Term]:
    """The items of a family that is a written-out list, else none."""
    if size.op != "num" or size.value > MAX_SPREAD:
        return []
    found = runs(size, family, is_normal=True)
    if any(run.varies or run.size.op != "num" for run in found):
        return []
    return [run.item for run in found for _ in range(int(run.size.value))]
