"""The one rule on replacing files.

A writer replaces only Beamroom's own earlier output of the same kind, and never an input, unless the user says so.
Each writer calls `claim` before its work starts, and leaves in its file what lets its `Kind` recognise it next time.
"""

import hashlib
import io
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from beamroom.common.errors import InputError
from beamroom.common.files import write_bytes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_HEAD_BYTES = 4096  # SVG, PNG, GIF and MAT keep their metadata at the start
_TAIL_BYTES = 1_000_000  # ZIP keeps it at the end, and PDF before its table of objects
_MOST_SEALED_BYTES = 200_000_000
_COMMENTS = {".toml": "# {}\n", ".html": "<!-- {} -->\n"}


class WouldReplace(InputError):
    """Writing would destroy something that the user has not given up. The window asks, and a command stops."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path}: {cause}; choose another name, or replace it with --force (force=True in Python)")
        self.path = path
        self.cause = cause

    def __reduce__(self) -> tuple[Any, ...]:
        return WouldReplace, (self.path, self.cause)


class Kind(NamedTuple):
    """A kind of output, and how to tell that a file is an earlier one of them."""

    name: str
    recognises: Callable[[Path], bool]


def claim(path: Path, kind: Kind, inputs: Iterable[Path | None] = (), force: bool = False) -> None:
    """Raise WouldReplace unless an output of this kind may be written at `path`. An empty file has nothing to lose."""
    if force or not path.is_file():
        return
    if any(given and given.exists() and path.samefile(given) for given in inputs):
        raise WouldReplace(path, "that is an input of this command")
    try:
        is_free = path.stat().st_size == 0 or kind.recognises(path)
    except OSError, InputError:  # what cannot be read cannot be known to be ours
        is_free = False
    if not is_free:
        raise WouldReplace(path, f"it exists, and is not {kind.name} as Beamroom wrote it")


def claim_folder(folder: Path, force: bool = False) -> None:
    """Raise WouldReplace unless the folder is new or empty."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: cannot write: it is a file, and a folder is needed")
    if folder.exists() and any(folder.iterdir()) and not force:
        raise WouldReplace(folder, "that folder holds other things")


def ends_of(path: Path) -> bytes:
    """The start and the end of a file, where formats keep their metadata."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        file.seek(max(path.stat().st_size - _TAIL_BYTES, len(head)))
        return head + file.read()


def mark(kind: Kind) -> str:
    """The words that a writer puts in its format's own metadata."""
    return f"Written by Beamroom as {kind.name}."


def marked(name: str) -> Kind:
    """A kind that is known by its `mark`."""
    kind = Kind(name, lambda path: mark(kind).encode() in ends_of(path))
    return kind


def headed(name: str, header: str) -> Kind:
    """A kind of text file that is known by its first line, of which `header` is a regular expression."""

    def recognises(path: Path) -> bool:
        with path.open("rb") as file:
            first_line = file.read(_HEAD_BYTES).lstrip().partition(b"\n")[0]
        return re.fullmatch(header.encode(), first_line.rstrip()) is not None

    return Kind(name, recognises)


def _seal(kind: Kind, content: bytes, suffix: str) -> bytes:
    checksum = hashlib.sha256(content).hexdigest()[:16]
    return _COMMENTS.get(suffix.lower(), "{}\n").format(f"{mark(kind)} Checksum {checksum}").encode()


def sealed(name: str) -> Kind:
    """A kind of text that people edit, so that it is ours only while its last line's checksum holds."""

    def recognises(path: Path) -> bool:
        if path.stat().st_size > _MOST_SEALED_BYTES:
            return False
        *lines, last = path.read_bytes().splitlines(keepends=True)
        return last == _seal(kind, b"".join(lines), path.suffix)

    kind = Kind(name, recognises)
    return kind


def save_sealed(text: str, path: Path, kind: Kind) -> None:
    """Write TOML or HTML of a `sealed` kind."""
    content = text.rstrip("\n").encode(errors="backslashreplace") + b"\n"
    write_bytes(path, content + _seal(kind, content, path.suffix))


def save_figure(figure: Figure, path: Path, kind: Kind, title: str | None = None, **options: Any) -> None:
    """Write a PDF, SVG or PNG of a `marked` kind. It has no date, so that equal figures give equal files.

    It is drawn in memory, since matplotlib's PDF writer fails obscurely when the disk refuses a write.
    """
    file_format = path.suffix.lower().removeprefix(".")
    by_format: dict[str, dict[str, Any]] = {
        "pdf": {"Creator": mark(kind), "CreationDate": None},
        "svg": {"Creator": mark(kind), "Date": None},
        "png": {"Software": mark(kind)},
    }
    metadata = by_format[file_format]
    if title:
        metadata["Title"] = title
    drawn = io.BytesIO()
    figure.savefig(drawn, format=file_format, metadata=metadata, **options)
    write_bytes(path, drawn.getvalue())


def _is_chart(path: Path) -> bool:
    """Experiment folders of version 1 may hold charts with no mark. Those alone are matplotlib's and have no date."""
    ends = ends_of(path)
    undated = b"/CreationDate" not in ends and b"<dc:date>" not in ends
    return mark(CHART).encode() in ends or (b"Matplotlib v" in ends and undated)


CHART = Kind("a chart", _is_chart)
CHART_TABLE = headed("a chart's numbers", "series,.*mean,low,high,.*")
PICTURE = marked("a picture of a result")
ARRAYS = marked("an export of arrays")
PAGE = sealed("a page about a result")
REPORT_PDF = marked("a decision report")
REPORT_PAGE = sealed("a decision report")
PLACEMENT = sealed("a placed scenario")
