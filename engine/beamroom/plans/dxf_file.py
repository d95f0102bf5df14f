"""Opening a DXF file, with quick refusals of what is damaged or too large. This module loads ezdxf."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ezdxf.document import Drawing as Document
from ezdxf.filemanagement import dxf_stream_info
from ezdxf.lldxf.tagger import ascii_tags_loader, binary_tags_loader
from ezdxf.lldxf.types import DXFTag
from ezdxf.units import METER_FACTOR

from beamroom.common.errors import InputError, naming
from beamroom.common.files import printable, reason
from beamroom.common.progress import checkpoint
from beamroom.plans.drawing import Drawing
from beamroom.plans.expanding import ADVICE, Expander

MAX_BYTES = 50_000_000
MAX_ENTITIES = 150_000
_TAGS_BETWEEN_CHECKPOINTS = 10_000
_BINARY = b"AutoCAD Binary DXF"
_COMMON_ENTITIES = (b"LINE", b"LWPOLYLINE", b"VERTEX", b"ARC", b"CIRCLE", b"SPLINE", b"INSERT", b"3DFACE", b"POINT")
_TRACE_IT = "which has no layers to import; open it in the window, and trace over it"
_OTHER_FORMATS = {
    rb"AC\d\.?\d\d": "a DWG drawing; save it as DXF in a CAD program, or convert it with LibreDWG's dwg2dxf",
    rb"%PDF": f"a PDF, {_TRACE_IT}",
    rb"\x89PNG|\xff\xd8\xff": f"a picture, {_TRACE_IT}",
    rb"PK\x03\x04|\x1f\x8b": "an archive; unpack it first",
}
# The codes of $INSUNITS that ezdxf has no exact factor for: inches, feet, and the US survey's feet and inches.
_IMPERIAL_M = {1: 0.0254, 2: 0.3048, 21: 0.3048006, 22: 0.02540005}


def _content(path: Path) -> bytes:
    try:
        if (size := path.stat().st_size) > MAX_BYTES:
            raise InputError(f"it is {size / 1e6:,.0f} MB, and the limit is {MAX_BYTES / 1e6:,.0f} MB; {ADVICE}")
        with path.open("rb") as file:
            return file.read(MAX_BYTES).removeprefix(codecs.BOM_UTF8).lstrip()
    except OSError as error:
        raise InputError(f"cannot read: {reason(error)}") from None


def _check(content: bytes) -> None:
    """Refuse what can be told without parsing, which takes a second for every few megabytes."""
    if not content:
        raise InputError("the file is empty")
    for signature, words in _OTHER_FORMATS.items():
        if re.match(signature, content):
            raise InputError(f"this is no DXF file, but {words}")
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError("this is UTF-16 text, which DXF never is; save it again as UTF-8")
    if not (content.startswith(_BINARY) or re.match(rb"(0|999)\s*[\r\n]", content)):
        raise InputError("this is no DXF file")
    if not re.search(rb"[\r\n\0]EOF\s*(\0|\x1a|$)", content, re.MULTILINE):
        raise InputError("the drawing is damaged: it is cut short, with no EOF at its end; copy or export it again")
    before = b"\0" if content.startswith(_BINARY) else b"\n"
    if (count := sum(content.count(before + name) for name in _COMMON_ENTITIES)) > MAX_ENTITIES:
        raise InputError(f"it has about {count:,} entities, and the limit is {MAX_ENTITIES:,}; {ADVICE}")


def _tags(content: bytes) -> Iterable[DXFTag]:
    if content.startswith(_BINARY):
        return binary_tags_loader(content, errors="replace")
    content = b"\n".join(line.rstrip() for line in content.splitlines())  # some programs pad their lines
    encoding = dxf_stream_info(io.TextIOWrapper(io.BytesIO(content), "latin-1")).encoding
    return ascii_tags_loader(io.TextIOWrapper(io.BytesIO(content), encoding, errors="replace"))


def _cancellable(tags: Iterable[DXFTag]) -> Iterator[DXFTag]:
    for number, tag in enumerate(tags):
        if number % _TAGS_BETWEEN_CHECKPOINTS == 0:
            checkpoint()
        yield tag


def _stated_unit_m(document: Document, content: bytes) -> float | None:
    if b"$INSUNITS" not in content:  # ezdxf gives a file with no header one that says metres
        return None
    code = document.header.get("$INSUNITS", 0)
    units_per_metre = dict(enumerate(METER_FACTOR)).get(code)
    return _IMPERIAL_M.get(code, 1 / units_per_metre if units_per_metre else None)


def read_dxf(path: Path) -> Drawing:
    """The lines of a drawing's model space, by layer and block."""
    with naming(path):
        content = _content(path)
        _check(content)
        try:
            document = Document.load(_cancellable(_tags(content)))
            expander = Expander(document)
            parts = expander.model_space()
            unit_m = _stated_unit_m(document, content)
        except InputError:
            raise
        except Exception as error:  # on a damaged file, ezdxf raises errors of nearly every class
            cause = " ".join(str(error).split())[:200] or "its structure is broken"
            raise InputError(f"the drawing is damaged: {cause}") from None
        drawing = Drawing(printable(path.name), parts, unit_m, expander.skipped)
        if not parts:
            others = f", but only {drawing.skipped_in_words}" if drawing.skipped else ""
            raise InputError(f"the drawing is empty: its model space has no lines{others}")
    return drawing
