"""Reading text, and writing a file so that a failure leaves the earlier one whole."""

import glob
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from beamroom.common.errors import InputError, naming

_ABANDONED_S = 24 * 3600


def reason(error: OSError) -> str:
    """The operating system's own short words for a failure."""
    return os.strerror(error.errno).lower() if error.errno else str(error)


def read_text(path: Path, max_bytes: int, characters: int = -1) -> str:
    """The text of a file, or its first `characters`. A byte that is not UTF-8 reads as its escape code."""
    with naming(path):
        try:
            if (size := path.stat().st_size) > max_bytes:
                raise InputError(f"it is {size / 1e6:,.0f} MB, and the limit is {max_bytes / 1e6:,.0f} MB")
            with path.open(encoding="utf-8-sig", errors="backslashreplace") as file:
                text = file.read(characters)
        except OSError as error:
            raise InputError(f"cannot read: {reason(error)}") from None
        if (zero := text.find("\0")) >= 0:
            line = text.count("\n", 0, zero) + 1
            raise InputError(f"line {line}: this is not UTF-8 text; if it is text, save it again as UTF-8")
    return text


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot write: {reason(error)}") from None


def _remove_leftovers(folder: Path, stem: str) -> None:
    """Scratch files of writes that were killed. A young one may still be in use."""
    for path in folder.glob(f"{glob.escape(stem)}{'[0-9a-f]' * 8}.part"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _ABANDONED_S:
                path.unlink()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`, and move it into place if the block succeeds."""
    target = path.resolve()
    if target.is_dir():
        raise InputError(f"{path}: cannot write: it is a folder")
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise InputError(f"{path}: cannot write: it is read-only, or not a plain file")
    stem = f".{target.name[:50]}."
    scratch = target.with_name(f"{stem}{secrets.token_hex(4)}.part")
    try:
        _remove_leftovers(target.parent, stem)
        try:
            yield scratch
            with scratch.open("r+b") as written:  # or a power cut could leave the new name on an empty file
                os.fsync(written.fileno())
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        whole = "; the earlier file is unchanged" if target.exists() else ""
        raise InputError(f"{path}: cannot write: {reason(error)}{whole}") from error


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def printable(name: str) -> str:
    """A file's name as text that any format can hold. A byte that is not UTF-8 reads as its escape code."""
    return os.fsencode(name).decode(errors="backslashreplace")
