"""Reading and writing users' files."""

import os
from pathlib import Path
from secrets import token_hex

from .kernel.errors import Error, LimitError

MAX_FILE_BYTES = 500_000_000


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    try:
        with open(path, "rb") as file:
            if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
                raise LimitError(f"{path}: the file is larger than {MAX_FILE_BYTES:,} bytes")
            return file.read()
    except OSError as error:
        raise Error(f"{path}: {error.strerror}") from None


def read_text(path: str | os.PathLike[str]) -> str:
    """UTF-8 text, without a byte order mark, with plain line ends."""
    data = read_bytes(path)
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Error(f"{path}:{line}: the file is not UTF-8 text; save it as UTF-8") from None


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """An interrupted write leaves the old file whole."""
    target = Path(path).resolve()
    draft = target.parent / f".{target.name}.{token_hex(4)}"
    try:
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise Error(f"{path}: {error.strerror}") from None
