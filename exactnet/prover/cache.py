"""Proofs found earlier, in the user's cache folder. Nothing here is trusted: all is replayed."""

import json
import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from ..files import read_bytes, write_atomically
from ..kernel.errors import Error


def load(key: str) -> Any:
    """What was stored under `key`, or None."""
    try:
        return json.loads(read_bytes(_path(key)))
    except (Error, ValueError, RecursionError):
        return None


def store(key: str, data: Any) -> None:
    """A folder that cannot be written costs only time."""
    if writable_folder() is not None:
        with suppress(Error):
            write_atomically(_path(key), json.dumps(data, separators=(",", ":")))


def writable_folder() -> Path | None:
    with suppress(OSError):
        _folder().mkdir(parents=True, exist_ok=True)
    return _folder() if os.path.isdir(_folder()) and os.access(_folder(), os.W_OK) else None


def _path(key: str) -> Path:
    return _folder() / f"{sha256(key.encode(errors='replace')).hexdigest()[:32]}.json"


def _folder() -> Path:
    from platformdirs import user_cache_dir

    return Path(os.environ.get("EXACTNET_CACHE") or user_cache_dir("exactnet"))
