"""The files that exactnet reads and writes."""

from .files import load, save

__all__ = ["load", "save"]
