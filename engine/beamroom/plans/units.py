"""The drawing's unit, and whether it makes a believable building."""

import math
from typing import Literal, NamedTuple

import numpy as np
import shapely

from beamroom.common.errors import InputError
from beamroom.plans.lines import cross, directions, extent, lengths, shapes, to_the_left

Unit = Literal["mm", "cm", "m", "in", "ft"]
METRES_IN = {"mm": 0.001, "cm": 0.01, "m": 1.0, "in": 0.0254, "ft": 0.3048}
UNIT_NAMES = {"mm": "millimetres", "cm": "centimetres", "m": "metres", "in": "inches", "ft": "feet"}
POSSIBLE_SIZE_M = (1.0, 1000.0)
_SMALLEST_ROOM_M = 2.5
_LARGEST_HALL_M = 300.0  # unless the thickness of its walls bears a larger one out
_THINNEST_USUAL_M = 0.04
_THICKEST_USUAL_M = 0.9
_SAMPLES = 200
_WIDEST_PAIR = 0.1  # of the drawing's size
_WIDEST_BUNDLE = 0.035  # likewise, for all the lines across a wall
_WALL_TO_PLASTER = 25
_ROOM_TO_WALL = 3  # the space beside a wall is at least this many times its thickness
_PARALLEL = 0.05  # the sine of the angle


class UnitInDoubt(InputError):
    """Only the user can say what the unit is. `likely` has those that would make a believable building."""

    def __init__(self, doubt: str, likely: tuple[str, ...] = ()) -> None:
        super().__init__(doubt, likely)
        self.doubt = doubt
        self.likely = likely
        how = f"give --unit {'|'.join(METRES_IN)}, or the plan's width from left to right as --width-m"
        self.args = (f"{doubt}; {how} (unit= or width_m= in Python)",)


class Measures(NamedTuple):
    """What a unit is judged by, in the drawing's own."""

    extent: np.ndarray
    # The least and the most that the usual wall's thickness could be, if most walls are drawn as pairs of lines.
    thickness: tuple[float, float] | None

    def oddity(self, unit_m: float) -> str:
        """What is unbelievable in this unit, or an empty string."""
        size_m = self.extent.max() * unit_m
        if size_m < _SMALLEST_ROOM_M or size_m > (POSSIBLE_SIZE_M[1] if self.thickness else _LARGEST_HALL_M):
            return f"the plan is {self.size_in_words(unit_m)}"
        if self.thickness:
            least_m, most_m = (each * unit_m for each in self.thickness)
            if least_m > _THICKEST_USUAL_M or most_m < _THINNEST_USUAL_M:
                return f"the plan is {self.size_in_words(unit_m)}, with walls {least_m:.2g} m thick"
        return ""

    def size_in_words(self, unit_m: float) -> str:
        return " x ".join(f"{side:,.2f}" if side >= 0.1 else f"{side:.2g}" for side in self.extent * unit_m) + " m"

    def doubt(self, cause: str) -> UnitInDoubt:
        likely = tuple(unit for unit, unit_m in METRES_IN.items() if not self.oddity(unit_m))
        hints = [f"in {UNIT_NAMES[unit]} it would be {self.size_in_words(METRES_IN[unit])}" for unit in likely]
        return UnitInDoubt(f"{cause} ({', and '.join(hints) or 'no usual unit fits, so it may be to scale'})", likely)


def _usual_thickness(lines: np.ndarray) -> tuple[float, float] | None:
    """Look to both sides from points spread along the lines. A wall's other face is near, and on one side only."""
    size = extent(lines).max()
    length = lengths(lines)
    total = length.cumsum()
    sampled = np.searchsorted(total, (np.arange(_SAMPLES) + 0.5) / _SAMPLES * total[-1])
    along = directions(lines)
    tree = shapely.STRtree(shapes(lines))
    found = []
    for number in sampled:
        middle = lines[number].mean(axis=0)
        reach = to_the_left(along[number]) * size * _WIDEST_PAIR * _ROOM_TO_WALL
        met = tree.query(shapely.LineString([middle - reach, middle + reach]), "intersects")
        met = met[np.abs(cross(along[met], along[number])) < _PARALLEL]
        offsets = cross(along[met], lines[met, 0] - middle) / (along[met] @ along[number])
        near, far = sorted((side * offsets)[side * offsets > size * 1e-5].min(initial=np.inf) for side in (1, -1))
        if near < min(size * _WIDEST_PAIR, length[number]) and far > near * _ROOM_TO_WALL:
            # The nearest line may be only that of the plaster, with the other face beyond it.
            is_in_wall = np.abs(offsets) < min(size * _WIDEST_BUNDLE, near * _WALL_TO_PLASTER)
            found.append((near, np.abs(offsets[is_in_wall]).max(initial=near)))
    return tuple(np.median(found, axis=0).tolist()) if len(found) > _SAMPLES / 2 else None


def measure(lines: np.ndarray) -> Measures:
    return Measures(extent(lines), _usual_thickness(lines))


def unit_name(unit_m: float) -> str:
    named = (UNIT_NAMES[unit] for unit, metres in METRES_IN.items() if math.isclose(metres, unit_m))
    return next(named, f"units of {unit_m:.4g} m")


def check_scale_options(unit: str | None, width_m: float | None) -> None:
    if unit is not None and width_m is not None:
        raise InputError("give --unit or --width-m, and not both")
    if unit is not None and unit.lower() not in METRES_IN:
        raise InputError(f"--unit: {unit!r} is not one of {', '.join(METRES_IN)}")
    if width_m is not None and not 0 < width_m <= POSSIBLE_SIZE_M[1]:
        raise InputError(f"--width-m: should be over 0 and at most {POSSIBLE_SIZE_M[1]:,.0f}, and not {width_m:g}")


def metres_per_unit(measures: Measures, stated_m: float | None, unit: str | None, width_m: float | None) -> float:
    """The scale. The user's word holds wherever it makes a room at all, and the file's only if it is believable."""
    if unit is None and width_m is None:
        if stated_m is None:
            raise measures.doubt("the drawing does not say what its unit is")
        if oddity := measures.oddity(stated_m):
            raise measures.doubt(f"the drawing says that it is in {unit_name(stated_m)}, but then {oddity}")
        return stated_m
    unit_m = METRES_IN[unit.lower()] if unit else width_m / measures.extent[0]
    if not POSSIBLE_SIZE_M[0] <= measures.extent.max() * unit_m <= POSSIBLE_SIZE_M[1]:
        sizes = "a room is from {:,.0f} to {:,.0f} m across".format(*POSSIBLE_SIZE_M)
        raise measures.doubt(f"in {unit_name(unit_m)} the plan is {measures.size_in_words(unit_m)}, and {sizes}")
    return float(unit_m)
