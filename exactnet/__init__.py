"""Exact neural networks, and proofs of their counts and bounds for all sizes."""

from .kernel.errors import Error

__all__ = ["Error"]
