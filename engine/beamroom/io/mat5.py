"""The list of variables in a MAT file of version 5 to 7, from their headers alone.

`scipy.io.whosmat` fails on a file with a MATLAB object in it, such as a string, a table or a date, which has no
shape in its header. Nor does it tell how large a struct is.
"""

import io
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_FILE_HEADER_BYTES = 128  # the last two are "IM" if the file is little-endian
_TAG_BYTES = 8  # an element's type and size
_HEAD_BYTES = 1024  # enough of a variable for its header
_COMPRESSED = 15  # miCOMPRESSED, a type of element
_OBJECT = 17  # mxOPAQUE_CLASS, a class of array


class Header(NamedTuple):
    name: str
    shape: tuple[int, ...]
    size: int  # in bytes, once inflated
    object_class: str | None = None  # such as "string" or "table"


def _element(stream: io.BytesIO, order: str) -> bytes:
    """The next element's data. Up to four bytes may lie within the tag; more follow it, padded to a multiple of 8."""
    tag = stream.read(_TAG_BYTES)
    kind, size = struct.unpack(f"{order}II", tag)
    if small_size := kind >> 16:
        return tag[4 : 4 + small_size]
    return stream.read(size + -size % 8)[:size]


def _header(head: bytes, order: str) -> Header:
    """An array begins with its flags, shape and name; an object with its flags, name, type system and class."""
    stream = io.BytesIO(head)
    _, size = struct.unpack(f"{order}II", stream.read(_TAG_BYTES))
    flags, _ = struct.unpack(f"{order}II", _element(stream, order))
    if flags & 0xFF == _OBJECT:
        name, _, object_class = (_element(stream, order).decode("latin-1") for _ in range(3))
        return Header(name, (), size, object_class)
    shape = tuple(length for (length,) in struct.iter_unpack(f"{order}i", _element(stream, order)))
    return Header(_element(stream, order).decode("latin-1"), shape, size)


def headers(path: Path) -> Iterator[Header]:
    """Each named variable's header. A damaged file raises EOFError, `struct.error` or `zlib.error`."""
    file_size = path.stat().st_size
    with path.open("rb") as file:
        order = "<" if file.read(_FILE_HEADER_BYTES).endswith(b"IM") else ">"
        while tag := file.read(_TAG_BYTES):
            kind, size = struct.unpack(f"{order}II", tag)
            end = file.tell() + size
            if end > file_size:
                raise EOFError
            start = file.read(min(size, _HEAD_BYTES))
            head = zlib.decompressobj().decompress(start, _HEAD_BYTES) if kind == _COMPRESSED else tag + start
            header = _header(head, order)
            if header.name:  # the objects' contents are in a last variable with no name
                yield header
            file.seek(end)
