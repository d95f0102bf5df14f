"""From DXF entities to straight lines. Each block is read once, and its lines are then moved as an array."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import cast

import numpy as np
import shapely
from ezdxf import path as paths
from ezdxf.document import Drawing as Document
from ezdxf.dynblkhelper import get_dynamic_block_definition
from ezdxf.entities import DXFGraphic, Insert, MLine
from ezdxf.lldxf.encoding import decode_dxf_unicode
from ezdxf.math import Vec3

from beamroom.common.errors import InputError
from beamroom.common.progress import checkpoint
from beamroom.plans.drawing import Part

MAX_LINES = 1_000_000
MAX_PARTS = 10_000
MAX_NESTING = 32
ADVICE = "export one floor, with only the layers of its walls"
_FARTHEST = 1e12  # no coordinate of a real drawing is as large
_CHORDS_PER_CURVE = 8  # the fewest, for up to a quarter of a circle
_CHORD_ERROR = 0.001  # as a fraction of the entity's size
_INHERITING_LAYER = "0"  # in a block, what is on this layer takes that of the block's reference
_CURVES = {"LWPOLYLINE", "POLYLINE", "ARC", "CIRCLE", "ELLIPSE", "SPLINE", "SOLID", "TRACE"}
_NOUNS = {
    **dict.fromkeys(("TEXT", "MTEXT", "ATTDEF"), "text"),
    **dict.fromkeys(("DIMENSION", "ARC_DIMENSION", "LEADER", "MULTILEADER"), "dimension"),
    **dict.fromkeys(("HATCH", "MPOLYGON"), "hatch pattern"),
    **dict.fromkeys(("3DFACE", "3DSOLID", "MESH", "POLYLINE", "REGION", "BODY"), "3D shape"),
    **dict.fromkeys(("IMAGE", "PDFUNDERLAY", "OLE2FRAME"), "picture"),
    "INSERT": "missing or external block",
}

Contents = dict[Part, np.ndarray]  # lines (n, 2, 3)


def _lines_through(points: np.ndarray) -> np.ndarray:
    return np.stack([points[:-1], points[1:]], axis=1)


def _width(entity: DXFGraphic) -> float:
    """Of a polyline that is drawn with one width throughout, as some people draw walls."""
    if entity.dxftype() == "LWPOLYLINE":
        return entity.dxf.const_width
    if entity.dxftype() == "POLYLINE" and entity.dxf.default_start_width == entity.dxf.default_end_width:
        return entity.dxf.default_start_width
    return 0


def _curve_lines(entity: DXFGraphic) -> Iterator[np.ndarray]:
    curve = paths.make_path(entity)
    if not len(curve):
        return
    controls = np.array([point.xyz for point in curve.control_vertices()])
    _check_numbers(controls)
    if not (size := np.ptp(controls, axis=0).max()):
        return
    points = np.array([point.xyz for point in curve.flattening(size * _CHORD_ERROR, _CHORDS_PER_CURVE)])
    if (width := _width(entity)) > 0:
        body = shapely.LineString(points).buffer(width / 2, cap_style="flat", join_style="mitre")
        for ring in shapely.get_rings(shapely.get_parts(body)):
            yield _lines_through(shapely.get_coordinates(shapely.force_3d(ring, points[0, 2]), include_z=True))
    else:
        yield _lines_through(points)


def _is_curve(entity: DXFGraphic) -> bool:
    is_mesh = getattr(entity, "is_polygon_mesh", False) or getattr(entity, "is_poly_face_mesh", False)
    return entity.dxftype() in _CURVES and not is_mesh


def _check_numbers(points: np.ndarray) -> None:
    if not (np.abs(points) < _FARTHEST).all():
        raise InputError("the drawing is damaged: a coordinate is not a number, or is absurdly large")


def _check_count(lines: int, parts: int = 0) -> None:
    if lines > MAX_LINES:
        raise InputError(f"with its blocks expanded, it has more lines than the limit of {MAX_LINES:,}; {ADVICE}")
    if parts > MAX_PARTS:
        raise InputError(f"it has more layers and nested blocks than the limit of {MAX_PARTS:,}; {ADVICE}")


def _grid_shape(insert: Insert) -> tuple[int, int]:
    """The columns and rows of a block that is inserted as an array."""
    dxf = insert.dxf
    return max(dxf.column_count, 1) if dxf.column_spacing else 1, max(dxf.row_count, 1) if dxf.row_spacing else 1


def _placed(lines: np.ndarray, insert: Insert) -> np.ndarray:
    """A block's lines where a reference puts them. An array's grid turns with the block, and is not scaled."""
    matrix = np.array(list(insert.matrix44().rows()))
    _check_numbers(matrix)
    dxf = insert.dxf
    steps = Vec3(dxf.column_spacing, 0), Vec3(0, dxf.row_spacing)
    world_steps = np.array([insert.ocs().to_wcs(step.rotate_deg(dxf.rotation)).xyz for step in steps])
    _check_numbers(world_steps)
    offsets = np.indices(_grid_shape(insert)).reshape(2, -1).T @ world_steps + matrix[3, :3]
    return (lines @ matrix[:3, :3] + offsets[:, None, None]).reshape(-1, 2, 3)


class Expander:
    def __init__(self, document: Document) -> None:
        self.skipped: Counter[str] = Counter()
        self._document = document
        self._blocks: dict[str, Contents] = {}
        self._open_blocks: list[str] = []
        self._lines_in_blocks = 0
        # DXF ignores the case of names, so a layer goes by the first spelling that is met.
        self._spellings: dict[str, str] = {}
        self._frozen = {self._layer(layer.dxf.name) for layer in document.layers if layer.is_frozen()}
        self._off = {self._layer(layer.dxf.name) for layer in document.layers if layer.is_off()}

    def model_space(self) -> dict[Part, np.ndarray]:
        """Each part's lines (n, 2, 2), as seen from above."""
        found = defaultdict(list)
        for part, lines in self._contents(self._document.modelspace()).items():
            flat = lines[:, :, :2]
            flat = flat[(flat[:, 0] != flat[:, 1]).any(axis=1)]
            is_hidden = part.is_hidden or part.layer in self._frozen or part.layer in self._off
            if len(flat):
                found[part._replace(is_hidden=is_hidden)].append(flat)
        return {part: np.concatenate(arrays) for part, arrays in found.items()}

    def _layer(self, name: str) -> str:
        name = decode_dxf_unicode(name)
        return self._spellings.setdefault(name.casefold(), name)

    def _contents(self, entities: Iterable[DXFGraphic]) -> Contents:
        found = defaultdict(list)
        count = 0
        for entity in entities:
            checkpoint()
            for part, lines in self._lines_of(entity):
                found[part].append(lines)
                count += len(lines)
                _check_count(count, len(found))
        contents = {part: np.concatenate(arrays) for part, arrays in found.items()}
        for lines in contents.values():
            _check_numbers(lines)
        return contents

    def _lines_of(self, entity: DXFGraphic) -> Iterator[tuple[Part, np.ndarray]]:
        kind = entity.dxftype()
        if not (kind in ("LINE", "MLINE") or _is_curve(entity) or self._is_reference(entity)):
            self.skipped[_NOUNS.get(kind, "other object")] += 1
            return
        if entity.dxf.invisible:
            return
        part = Part(self._layer(entity.dxf.layer))
        if kind == "LINE":
            yield part, np.array([[entity.dxf.start.xyz, entity.dxf.end.xyz]])
        elif kind == "INSERT":
            yield from self._inserted(cast(Insert, entity), part.layer)
        elif kind == "MLINE":
            for piece in cast(MLine, entity).virtual_entities():
                yield from ((part, lines) for _, lines in self._lines_of(piece))
        else:
            yield from ((part, lines) for lines in _curve_lines(entity))

    def _is_reference(self, entity: DXFGraphic) -> bool:
        block = entity.block() if isinstance(entity, Insert) else None
        return block is not None and not (block.block_record.is_xref and len(block) == 0)

    def _inserted(self, insert: Insert, layer: str) -> Iterator[tuple[Part, np.ndarray]]:
        contents = self._block(insert.dxf.name)
        columns, rows = _grid_shape(insert)
        _check_count(columns * rows * sum(map(len, contents.values())))
        # A dynamic block is inserted as a nameless copy, and people know it by its original's name.
        original = get_dynamic_block_definition(insert) if insert.dxf.name.startswith("*") else None
        name = decode_dxf_unicode((self._document.blocks[insert.dxf.name] if original is None else original).name)
        for part, lines in contents.items():
            own_layer = layer if part.layer == _INHERITING_LAYER else part.layer
            is_hidden = part.is_hidden or (layer in self._frozen and layer != _INHERITING_LAYER)
            yield Part(own_layer, (name, *part.blocks), is_hidden), _placed(lines, insert)

    def _block(self, name: str) -> Contents:
        key = name.casefold()
        if key not in self._blocks:
            if key in self._open_blocks:
                raise InputError(f"the drawing is damaged: the block {name} contains itself")
            if len(self._open_blocks) >= MAX_NESTING:
                raise InputError(f"its blocks are nested deeper than the limit of {MAX_NESTING}")
            self._open_blocks.append(key)
            self._blocks[key] = self._contents(self._document.blocks[name])
            self._open_blocks.pop()
            # Each level of nesting keeps a copy, and this bounds the memory of them all.
            self._lines_in_blocks += sum(map(len, self._blocks[key].values()))
            _check_count(self._lines_in_blocks // 4)
        return self._blocks[key]
