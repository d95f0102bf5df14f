"""Lengths that suggest a scenario was typed in another unit than metres."""

from statistics import median

from beamroom.scenario.schema import Scenario

# The likelier first. A room's sides are at most 1,000, so millimetres are refused before they come here.
_METRES_IN = {"centimetres": 0.01, "feet": 0.3048, "inches": 0.0254}
_HEADSET_M = (0.9, 2.1)  # from a seated child's to a tall adult's
_CEILING_M = (2.0, 10.0)  # of an ordinary room or hall
_HIGHEST_ROOF_M = 110.0  # over that of a covered stadium
_STANDS_M = 40.0  # a floor at least this long and wide may have people high up, in stands or on a balcony
_LEVEL = 2.0  # heads are on one level if the highest is under this many times the lowest


def _units_that_fit(length: float, usual_m: tuple[float, float]) -> list[str]:
    """The other units in which `length` would be within the usual range."""
    return [unit for unit, metres in _METRES_IN.items() if usual_m[0] <= length * metres <= usual_m[1]]


def _question(oddity: str, length: float, units: list[str]) -> str:
    question = f"{oddity}. Are the lengths in metres?"
    if not units:
        return question
    return f"{question} If these are {units[0]}, that is {length * _METRES_IN[units[0]]:.3g} m."


def unit_notes(scenario: Scenario) -> list[str]:
    """A note that asks about the unit, if the heights of the headsets or of the room are not those of a real place.

    People are the best yardstick, since rooms come in all sizes. They are suspect if all are high up, and another
    unit would make both them and the ceiling ordinary, unless they are on several levels of a large floor.
    """
    width, depth, height = scenario.geometry.size_m
    heights = [user.position_m[2] for user in scenario.users]
    headset = median(heights)
    ceiling_units = _units_that_fit(height, _CEILING_M)
    units = [unit for unit in _units_that_fit(headset, _HEADSET_M) if unit in ceiling_units]
    in_stands = min(width, depth) >= _STANDS_M and max(heights) > _LEVEL * min(heights)
    if units and min(heights) > _HEADSET_M[1] and not in_stands:
        return [_question(f"The headsets are about {headset:g} m above the floor", headset, units)]
    if height > _HIGHEST_ROOF_M:
        return [_question(f"The room is {height:g} m high", height, ceiling_units)]
    return []
