"""Lengths that suggest a scenario was typed in another unit than metres."""

from statistics import median

from beamroom.scenario import Scenario

# The likelier first. A room's sides are at most 1,000, so millimetres are refused before they come here.
_METRES_IN = {"centimetres": 0.01, "feet": 0.3048, "inches": 0.0254}
_HEADSET_M = (0.9, 2.1)  # from a seated child's to a tall adult's
_CEILING_M = (2.0, 10.0)  # of an ordinary room or hall
_HIGHEST_ROOF_M = 110.0  # over that of a covered stadium
_STANDS_M = 40.0  # a floor at least this long and wide may have people high up, in stands or on a balcony
_LEVEL = 2.0  # heads are on one level if the highest is under this many times the lowest


def _unit_that_fits(length: float, usual_m: tuple[float, float]) -> str | None:
    """The first other unit in which `length` would be within the usual range."""
    return next((unit for unit, metres in _METRES_IN.items() if usual_m[0] <= length * metres <= usual_m[1]), None)


def _question(oddity: str, length: float, unit: str | None) -> str:
    question = f"{oddity}. Are the lengths in metres?"
    if unit is None:
        return question
    return f"{question} If these are {unit}, that is {length * _METRES_IN[unit]:.3g} m."


def unit_notes(scenario: Scenario) -> list[str]:
    """One note that asks about the unit, if the heights of the room or of the headsets are not those of a real place.

    People are the best yardstick, since rooms come in all sizes. Headsets that are all at a person's height in feet
    are taken for that, unless the floor is large and they are on several levels, as in a stand.
    """
    width, depth, height = scenario.room.size_m
    heights = [user.position_m[2] for user in scenario.users]
    headset = median(heights)
    headset_unit = _unit_that_fits(headset, _HEADSET_M)
    too_tall = height > _HIGHEST_ROOF_M
    in_stands = min(width, depth) >= _STANDS_M and not too_tall and max(heights) > _LEVEL * min(heights)
    if headset_unit and min(heights) > _HEADSET_M[1] and not in_stands:
        return [_question(f"The headsets are about {headset:g} m above the floor", headset, headset_unit)]
    if too_tall:
        return [_question(f"The room is {height:g} m high", height, _unit_that_fits(height, _CEILING_M))]
    return []
