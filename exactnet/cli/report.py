"""What a command hands back, and how it reaches the terminal."""

import re
from typing import Any, NamedTuple

BAD_INPUT = 2
CRASH = 70  # EX_SOFTWARE: a fault of exactnet's must not look like a verdict
INTERRUPTED = 130

# Control characters, and those that reorder what follows them
_UNPRINTABLE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


class Report(NamedTuple):
    text: str
    data: dict[str, Any]  # printed instead of the text under --json
    code: int = 0


def printable(text: str) -> str:
    """Users' text must not drive the terminal."""
    return re.sub(_UNPRINTABLE, lambda found: ascii(found[0])[1:-1], text)
