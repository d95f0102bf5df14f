"""Which parts of a drawing are taken as walls, and what they are made of."""

from collections.abc import Mapping, Sequence
from typing import get_args

import numpy as np
import shapely

from beamroom.common.errors import InputError
from beamroom.plans import names
from beamroom.plans.drawing import Drawing, Part
from beamroom.plans.lines import TooDense, extent, neighbours, shapes
from beamroom.scenario.materials import Material

MATERIALS: tuple[str, ...] = get_args(get_args(Material)[0])
_MOST_LISTED = 40
_WIDESPREAD = 0.3  # of the drawing's size, for a block of walls or a grid of tiles
_FEWEST_TILES = 100
_MOST_TILE_LINES = 30_000
_MOST_TILE_CROSSINGS = 100_000
_LARGEST_TILE_M2 = 2.5
_TILED_SHARE = 0.6

Chosen = dict[Part, str]  # each with its material, or an empty string to go by its thickness


def listing(items: Sequence[str]) -> str:
    more = f" and {len(items) - _MOST_LISTED:,} more" if len(items) > _MOST_LISTED else ""
    return ", ".join(items[:_MOST_LISTED]) + more


def _matched(wanted: Sequence[str], there: Sequence[str], noun: str) -> set[str]:
    """The drawing's own spellings of the names."""
    found = set()
    for name in wanted:
        matches = {each for each in there if each.strip().casefold() == name.strip().casefold()}
        if not matches:
            choices = f"those with lines are {listing(there)}" if there else "it has none with lines"
            raise InputError(f"the drawing has no {noun} {name!r} with lines in it; {choices}")
        found |= matches
    return found


def _is_tiling(drawing: Drawing, part: Part) -> bool:
    """Whether most of what the lines enclose is a great many small cells of one size."""
    lines = drawing.parts[part]
    if len(lines) > _MOST_TILE_LINES:
        return False
    try:
        neighbours(lines, 0, _MOST_TILE_CROSSINGS)
    except TooDense:
        return False
    noded = shapely.union_all(shapes(lines - lines[0, 0]), grid_size=extent(lines).max() * 1e-6)
    areas = np.sort(shapely.area(shapely.get_parts(shapely.polygonize([noded]))))
    if len(areas) < _FEWEST_TILES:
        return False
    usual = areas[np.searchsorted(areas.cumsum(), areas.sum() / 2)]
    alike = areas[np.isclose(areas, usual, rtol=0.05, atol=0)]
    is_small = usual * (drawing.metres_per_unit or 0) ** 2 <= _LARGEST_TILE_M2
    return bool(is_small and len(alike) >= _FEWEST_TILES and alike.sum() >= _TILED_SHARE * areas.sum())


def _widespread(drawing: Drawing, parts: list[Part]) -> list[Part]:
    least = _WIDESPREAD * extent(drawing.lines_of(parts)).max()
    return [part for part in parts if extent(drawing.parts[part]).max() >= least]


def _without_tiles(drawing: Drawing, parts: list[Part]) -> list[Part]:
    if len(parts) < 2:
        return parts
    suspects = [part for part in _widespread(drawing, parts) if not names.says(names.WALL, part.layer, *part.blocks)]
    tilings = {part for part in suspects if _is_tiling(drawing, part)}
    return [part for part in parts if part not in tilings] or parts


def _shown(parts: list[Part]) -> list[Part]:
    return [part for part in parts if not part.is_hidden] or parts


def _likely_walls(drawing: Drawing) -> list[Part]:
    parts = [part for part in drawing.parts if not part.is_hidden]
    if not parts:
        return []
    parts = [part for part in parts if not names.is_clutter(part.layer, *part.blocks)] or parts
    named = {part for part in parts if names.says(names.WALL, part.layer)}
    named = named or {part for part in _widespread(drawing, parts) if names.says(names.WALL, *part.blocks)}
    if named:
        return [part for part in parts if part in named or names.says(names.COLUMN, part.layer, *part.blocks)]
    return _without_tiles(drawing, parts)


def _in_layer(drawing: Drawing, layer: str) -> list[Part]:
    """A layer's parts, less its blocks of doors, furniture or tiles."""
    parts = _shown([part for part in drawing.parts if part.layer == layer])
    return _without_tiles(drawing, [part for part in parts if not names.is_clutter(*part.blocks)] or parts)


def _in_block(drawing: Drawing, block: str, layers: set[str]) -> list[Part]:
    """A block's parts: those on the given layers, or failing that, all but doors, furniture and the like."""
    parts = [part for part in drawing.parts if block in part.blocks]
    parts = _shown([part for part in parts if part.layer in layers] or parts)

    def is_clutter(part: Part) -> bool:
        inner_blocks = part.blocks[part.blocks.index(block) + 1 :]
        return names.is_clutter(*inner_blocks) or (part.layer not in layers and names.is_clutter(part.layer))

    return [part for part in parts if not is_clutter(part)] or parts


def _parts(drawing: Drawing, layers: set[str], blocks: set[str]) -> list[Part]:
    if blocks:
        taken = {part for block in blocks for part in _in_block(drawing, block, layers)}
        taken |= {part for part in drawing.parts if part.layer in layers and not part.blocks}
    elif layers:
        taken = {part for layer in layers for part in _in_layer(drawing, layer)}
    else:
        taken = set(_likely_walls(drawing))
    return [part for part in drawing.parts if part in taken]


def _material(name: str) -> str:
    if name.strip().lower() not in MATERIALS:
        raise InputError(f"{name!r} is no material; those known are {', '.join(MATERIALS)}")
    return name.strip().lower()


def choose(
    drawing: Drawing, layers: Sequence[str] = (), blocks: Sequence[str] = (), materials: Mapping[str, str] | None = None
) -> Chosen:
    """The parts to take. `materials` goes by the name of a layer or block, and "" stands for all the rest."""
    parts = _parts(drawing, _matched(layers, drawing.layers, "layer"), _matched(blocks, drawing.blocks, "block"))
    given: dict[str, str] = {}
    for name, material in (materials or {}).items():
        spellings = _matched([name], drawing.layers + drawing.blocks, "layer or block") if name else {""}
        if name and not any(spellings & {part.layer, *part.blocks} for part in parts):
            raise InputError(f"{name} is given a material, but is not taken; name it in --layers or --blocks")
        given |= dict.fromkeys(spellings, _material(material))

    def material_of(part: Part) -> str:
        innermost_first = (*reversed(part.blocks), part.layer, "")
        chosen = next((given[name] for name in innermost_first if name in given), "")
        return chosen or names.material_in(part.layer, *part.blocks)

    return {part: material_of(part) for part in parts}
