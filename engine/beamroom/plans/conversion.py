"""From the chosen parts of a drawing to a scenario, with an account of what was taken and left."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from beamroom.common.errors import InputError, counted
from beamroom.plans import names, units
from beamroom.plans.choosing import Chosen, listing
from beamroom.plans.cleaning import merged_in_line, simplified
from beamroom.plans.columns import Column, split_off_columns
from beamroom.plans.drawing import Drawing, Part
from beamroom.plans.floors import floors, strays
from beamroom.plans.joining import joined
from beamroom.plans.lines import TAKE_LESS, Walls, extent, lengths, neighbours
from beamroom.plans.outline import enclose
from beamroom.plans.pairing import paired
from beamroom.plans.seating import people_tables
from beamroom.plans.swings import door_swings
from beamroom.plans.tables import SOLID_FROM_M, building_tables, rounded
from beamroom.scenario import Scenario, validated
from beamroom.scenario.limits import MAX_WALLS

USUAL_HEIGHT_M = 3.0
HEIGHT_RANGE_M = (2.0, 100.0)
_MOST_DRAWN_LINES = 200_000
_MOST_JUNCTIONS = 60_000
_MOST_LINES_PER_WALL = 6  # two faces, two caps and some trim


class Options(NamedTuple):
    unit: str | None = None
    width_m: float | None = None  # of what is taken, along x
    height_m: float = USUAL_HEIGHT_M
    floor: int | None = None  # which of the plans side by side, from 1; all of them by default

    def check(self) -> None:
        units.check_scale_options(self.unit, self.width_m)
        low, high = HEIGHT_RANGE_M
        if not low <= self.height_m <= high:
            raise InputError(f"--height-m: should be from {low:g} to {high:g}, and not {self.height_m:g}")


@dataclass(frozen=True, eq=False)
class ImportedPlan:
    scenario: Scenario
    extent_m: tuple[float, float]  # of the lines that were taken
    walls: int  # the straight walls that those made, the outer ones included
    wall_length_m: float  # along their centre lines, without the gaps
    metres_per_unit: float
    origin: tuple[float, float]  # the drawing's point that is the scenario's (0, 0)
    floors: int  # the separate plans in the chosen parts
    taken: tuple[Part, ...]
    left: tuple[Part, ...]
    notes: tuple[str, ...]

    @property
    def summary(self) -> str:
        columns = f", and {counted(len(self.scenario.obstacles), 'column')}" if self.scenario.obstacles else ""
        return (
            f"{self.extent_m[0]:.2f} x {self.extent_m[1]:.2f} m, read in {units.unit_name(self.metres_per_unit)}: "
            f"{counted(self.walls, 'wall')}, {self.wall_length_m:,.1f} m in all{columns}."
        )

    @property
    def account(self) -> list[str]:
        """Sentences on the parts that were taken, and those left."""
        sentences = [f"Taken: {listing([part.name for part in self.taken])}."]
        if self.left:
            left = [f"{part.name} (hidden)" if part.is_hidden else part.name for part in self.left]
            sentences.append(f"Left: {listing(left)}.")
        return sentences

    def report(self) -> dict[str, Any]:
        """As `beamroom import --json` prints it."""
        keys = ("extent_m", "walls", "wall_length_m", "metres_per_unit", "origin", "floors", "notes")
        parts = {
            key: [{"layer": part.layer, "blocks": part.blocks} for part in group]
            for key, group in (("taken", self.taken), ("left", self.left))
        }
        return {key: getattr(self, key) for key in keys} | {"columns": len(self.scenario.obstacles)} | parts


class _Taken(NamedTuple):
    lines: np.ndarray  # in the drawing's unit
    material: np.ndarray

    def only(self, chosen: np.ndarray) -> _Taken:
        return _Taken(self.lines[chosen], self.material[chosen])


def _too_many(count: int, noun: str) -> InputError:
    return InputError(f"that makes {count:,} {noun}, and the limit is {MAX_WALLS:,} walls; {TAKE_LESS}")


def _take(drawing: Drawing, chosen: Chosen, notes: list[str]) -> _Taken:
    if not chosen:
        hidden = listing(sorted({part.layer for part in drawing.parts}))
        are_hidden = all(part.is_hidden for part in drawing.parts)
        raise InputError(
            f"all its layers are off or frozen; choose among {hidden}" if are_hidden else "nothing is taken"
        )
    taken = _Taken(drawing.lines_of(chosen), np.repeat([*chosen.values()], [len(drawing.parts[p]) for p in chosen]))
    if len(taken.lines) > _MOST_DRAWN_LINES:
        raise _too_many(len(taken.lines), "lines")
    is_stray = strays(taken.lines)
    if is_stray.any():
        notes.append(f"Left out {counted(int(is_stray.sum()), 'stray line')} far from the rest.")
    return taken.only(~is_stray)


def _one_floor(taken: _Taken, floor: int | None) -> tuple[_Taken, int]:
    plans = floors(taken.lines)
    if floor is None:
        return taken, len(plans)
    if not 1 <= floor <= len(plans):
        raise InputError(
            f"--floor: there is no {floor}, as the chosen lines make {counted(len(plans), 'separate plan')}"
        )
    return taken.only(plans[floor - 1]), len(plans)


def count_floors(drawing: Drawing, chosen: Chosen) -> int:
    """As `ImportedPlan.floors`, for a choice that cannot be imported as it is."""
    try:
        return len(floors(_take(drawing, chosen, []).lines))
    except InputError:
        return 1


def _scaled(taken: _Taken, drawing: Drawing, options: Options, notes: list[str]) -> tuple[_Taken, float]:
    """The lines without doors, and the metres in a unit. Doors are known by their size, and do not count as width."""
    if not extent(taken.lines).all():
        raise InputError("the lines that were taken enclose no floor; take other layers or blocks")
    measures = units.measure(taken.lines)
    unit_m = units.metres_per_unit(measures, drawing.metres_per_unit, options.unit, options.width_m)
    if oddity := measures.oddity(unit_m):
        notes.append(f"Check the scale: {oddity}.")
    is_door, doors = door_swings(taken.lines * unit_m)
    if doors and not is_door.all():
        notes.append(f"Left out {counted(doors, 'door swing')} among the walls.")
        taken = taken.only(~is_door)
    if options.width_m and (width := extent(taken.lines)[0]):
        unit_m = float(options.width_m / width)
    return taken, unit_m


def _walls_and_columns(lines_m: np.ndarray, materials: np.ndarray) -> tuple[Walls, list[Column]]:
    groups = []
    for material in np.unique(materials):
        lines = simplified(lines_m[materials == material])
        groups.append(Walls(lines, np.zeros(len(lines)), np.full(len(lines), material)))
    faces = merged_in_line(Walls.together(groups))
    if len(faces) > _MOST_LINES_PER_WALL * MAX_WALLS:
        raise _too_many(len(faces), "separate lines")
    neighbours(faces.lines, 0, _MOST_JUNCTIONS)  # refuses a thicket, which would take minutes to join
    faces, columns = split_off_columns(faces)
    walls = joined(paired(faces))
    if len(walls) > MAX_WALLS:
        raise _too_many(len(walls), "walls")
    return walls, columns


def _assumptions(walls: Walls, scenario: Scenario) -> list[str]:
    """What a plan cannot say, and the scenario has to."""
    notes = []
    if (walls.material == "").any():
        notes.append(
            f"Walls with no chosen material are concrete from {SOLID_FROM_M:g} m thick, and else plasterboard."
        )
    if gaps := [opening.wall.length_m for opening in scenario.openings if opening.open]:
        notes.append(f"The outline bridges {counted(len(gaps), 'gap')}, {sum(gaps):,.1f} m in all, which stay open.")
    return notes


def convert(drawing: Drawing, chosen: Chosen, options: Options) -> ImportedPlan:
    options.check()
    notes = [f"Left out {drawing.skipped_in_words}."] if drawing.skipped else []
    taken, floor_count = _one_floor(_take(drawing, chosen, notes), options.floor)
    taken, unit_m = _scaled(taken, drawing, options, notes)
    origin = taken.lines.min(axis=(0, 1))
    walls, columns = _walls_and_columns((taken.lines - origin) * unit_m, taken.material)
    enclosure = enclose(walls, [column.footprint for column in columns])

    left = tuple(part for part in drawing.parts if part not in chosen)
    windows = [part for part in left if not part.is_hidden and names.says(names.WINDOW, part.layer, *part.blocks)]
    tables = building_tables(walls, enclosure, columns, (drawing.lines_of(windows) - origin) * unit_m, options.height_m)
    if (count := len(tables["room"]["outline_m"]) + len(tables["partitions"])) > MAX_WALLS:
        raise _too_many(count, "walls with the outline's")
    about = (
        f"Imported from {drawing.name}. Check the materials, and drag the station and the users to where they belong."
    )
    scenario = validated({"notes": about} | tables | people_tables(tables, columns))
    return ImportedPlan(
        scenario=scenario,
        extent_m=tuple(rounded(extent(taken.lines) * unit_m)),
        walls=count,
        wall_length_m=rounded(lengths(walls.lines).sum()),
        metres_per_unit=unit_m,
        origin=tuple(origin.tolist()),
        floors=floor_count,
        taken=tuple(chosen),
        left=left,
        notes=(*notes, *_assumptions(walls, scenario)),
    )
