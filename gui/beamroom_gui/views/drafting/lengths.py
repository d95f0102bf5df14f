"""Lengths as people type and read them."""

import math
import re

from beamroom.video.text_table import number_in

_INCH_M = 0.0254
_METRES_IN = {
    "": 1,
    "m": 1,
    "cm": 0.01,
    "mm": 0.001,
    "ft": 12 * _INCH_M,
    "'": 12 * _INCH_M,
    "in": _INCH_M,
    '"': _INCH_M,
}
_NUMBER = r"(\d+[.,]?\d*|[.,]\d+)"
_TYPED = re.compile(rf"""{_NUMBER}(?:(m|cm|mm|in|"|)|(ft|')(?:{_NUMBER}(?:in|"|))?)""")
_SHORTEST_M, _LONGEST_M = 0.02, 1000


def typed_length_m(text: str) -> float | None:
    """The length of "3.5", "3,5 m", "350cm" or "11'6", or None if it is no length of a wall."""
    match = _TYPED.fullmatch(text.lower().replace(" ", ""))
    if match is None:
        return None
    number, unit, feet, inches = match.groups()
    length_m = number_in(number) * _METRES_IN[feet or unit] + number_in(inches or "0") * _INCH_M
    return length_m if _SHORTEST_M <= length_m <= _LONGEST_M else None


def in_metres(length_m: float) -> str:
    return f"{round(length_m, 2):g} m"


def round_length_m(least_m: float) -> float:
    """The first of 1, 2 and 5 times a power of ten that is at least so long."""
    power = 10.0 ** math.floor(math.log10(least_m))
    return next(factor * power for factor in (1, 2, 5, 10, 20) if factor * power >= least_m)
