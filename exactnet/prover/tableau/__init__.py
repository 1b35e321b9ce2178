"""Proof search by refutation: simplify, instantiate, split into cases, and call on arithmetic."""

from .branch import Branch

__all__ = ["Branch"]
