"""A formula as affine maps between a few kinds of nodes, with equal subterms shared."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from .curves import Curve
from .forms import Atom, Form

Kind = Literal["input", "curve", "square", "product", "max"]


@dataclass(eq=False)
class Node(Atom):
    """`range` holds its true values on the box. A curve's span holds those of its argument."""

    kind: Kind
    args: tuple[Form[Node], ...] = ()
    curve: Curve | None = None


@dataclass(frozen=True)
class Graph:
    inputs: list[Node]
    output: Form[Node]

    @property
    def nodes(self) -> list[Node]:
        """Those that the output needs, inputs aside, each after its arguments."""
        seen, pending = set(self.inputs), list(self.output.terms)
        while pending:
            node = pending.pop()
            if node not in seen:
                seen.add(node)
                pending.extend(part for arg in node.args for part in arg.terms)
        return sorted(seen.difference(self.inputs), key=lambda node: node.serial)
