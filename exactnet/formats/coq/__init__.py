"""The export of certificates to Coq."""

from .export import Export, to_coq

__all__ = ["Export", "to_coq"]
