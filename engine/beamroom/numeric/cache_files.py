"""numba's cache files, each ending in a checksum. A damaged one is discarded, and so compiled again.

numba trusts its files: a cut one raises on every run, and garbled machine code would be run as it is.
"""

import io
import os
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile

_INDEX, _DATA = ".nbi", ".nbc"
_CHECKSUM_BYTES = 4
_CHOOSING_FOLDER = threading.Lock()  # numba takes the folder from a setting that all threads share


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(_CHECKSUM_BYTES)


def _discard_if_damaged(path: Path) -> bool:
    """Whether it was damaged. An index takes its data files with it, since nothing else says what they hold."""
    try:
        stored = path.read_bytes()
    except FileNotFoundError:
        return False
    content, checksum = stored[:-_CHECKSUM_BYTES], stored[-_CHECKSUM_BYTES:]
    if content and checksum == _checksum(content):
        return False
    path.unlink(missing_ok=True)
    if path.suffix == _INDEX:
        for data in path.parent.glob(f"{path.stem}.*{_DATA}"):
            data.unlink(missing_ok=True)
    return True


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*/*") if path.suffix in (_INDEX, _DATA))


def discard_damaged(folder: Path) -> int:
    """Check every file in a cache, and count those that had to go."""
    return sum(_discard_if_damaged(path) for path in files_in(folder))


class _CheckedFiles(IndexDataCacheFile):
    def save(self, key: tuple, data: tuple) -> None:
        with suppress(OSError):  # a full disk costs only the next start's time
            super().save(key, (key, data))

    def load(self, key: tuple) -> tuple | None:
        # Two processes that compile one function for different types may both take the same file's name.
        stored_key, data = super().load(key) or (None, None)
        return data if stored_key == key else None

    def _load_index(self) -> dict:
        _discard_if_damaged(Path(self._index_path))
        return super()._load_index()

    def _load_data(self, name: str) -> Any:
        _discard_if_damaged(Path(self._data_path(name)))
        return super()._load_data(name)

    @contextmanager
    def _open_for_write(self, filepath: str) -> Iterator[io.BytesIO]:
        written = io.BytesIO()
        yield written
        content = written.getvalue()
        with super()._open_for_write(filepath) as file:
            file.write(content + _checksum(content))  # pickle ignores what follows its data


class CheckedCache(FunctionCache):
    """The cache of one compiled function, under `folder`. It is stale once `source_digest` has changed."""

    def __init__(self, function: Callable[..., Any], folder: Path, source_digest: str) -> None:
        with _CHOOSING_FOLDER:
            others = numba.config.CACHE_DIR
            numba.config.CACHE_DIR = os.fspath(folder)
            try:
                super().__init__(function)
            finally:
                numba.config.CACHE_DIR = others
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, source_digest)
