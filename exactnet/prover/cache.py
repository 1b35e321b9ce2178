"""Proofs found earlier. Nothing here is trusted: all is replayed.

They are in the user's cache folder, and those of the library also in an archive that ships with
it, so that a first `prove` does not spend its time limit on lemmas.
"""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from ..files import read_bytes, write_atomically
from ..kernel.errors import Error
from ..language import LIBRARY

SHIPPED = LIBRARY / "found.zip"


def load(key: str) -> Any:
    """What was stored under `key`, or None."""
    with suppress(Error, ValueError, RecursionError):
        return json.loads(read_bytes(_path(key)))
    with suppress(OSError, KeyError, BadZipFile), ZipFile(SHIPPED) as archive:
        return json.loads(archive.read(_path(key).name))
    return None


def ship(records: Mapping[str, Any]) -> None:
    """Replace the archive."""
    content = BytesIO()
    with ZipFile(content, "w") as archive:
        for key, record in records.items():
            text = json.dumps(record, separators=(",", ":"))
            archive.writestr(ZipInfo(_path(key).name), text, ZIP_DEFLATED, 9)
    write_atomically(SHIPPED, content.getvalue())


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
