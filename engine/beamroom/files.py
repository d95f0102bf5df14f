"""Reading text, and writing a file so that a failure leaves the earlier one whole."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from beamroom.errors import InputError


def reason(error: OSError) -> str:
    """The operating system's own short words for a failure."""
    return os.strerror(error.errno).lower() if error.errno else str(error)


def read_text(path: Path, max_bytes: int) -> str:
    """The text of a UTF-8 file, with or without a byte-order mark."""
    try:
        if (size := path.stat().st_size) > max_bytes:
            raise InputError(f"{path}: it is {size / 1e6:,.0f} MB, and the limit is {max_bytes / 1e6:,.0f} MB")
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: cannot read: {reason(error)}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}: line {line}: not UTF-8 text; if it is text, save it again as UTF-8") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`, and move it into place if the block succeeds."""
    target = path.resolve()
    if target.is_dir():
        raise InputError(f"{path}: cannot write: it is a folder")
    scratch = target.with_name(f".{target.name}.{secrets.token_hex(4)}.part")
    try:
        try:
            yield scratch
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot write: {reason(error)}") from error
