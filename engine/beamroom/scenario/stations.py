"""`base_station` is one table, or a list of them."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, Discriminator, Field, Tag

from beamroom.common.errors import InputError
from beamroom.scenario import limits
from beamroom.scenario.materials import FORMS
from beamroom.scenario.sections import BaseStation

_, _TABLE, _LIST = FORMS
_KEY = "base_station"


def _lone_one_as_a_table(stations: tuple[BaseStation, ...]) -> Any:
    return stations[0] if len(stations) == 1 else stations


Stations = Annotated[
    Annotated[BaseStation, Tag(_TABLE)]
    | Annotated[
        tuple[BaseStation, ...],
        Field(min_length=1, max_length=limits.MAX_STATIONS),
        AfterValidator(_lone_one_as_a_table),
        Tag(_LIST),
    ],
    Discriminator(lambda value: _LIST if isinstance(value, list | tuple) else _TABLE),
]


def keys_meant_by(key: str, data: Mapping[str, Any]) -> list[str]:
    """`base_station.antennas` is every station's, and `base_station.0.antennas` is also a lone one's."""
    table, *rest = key.split(".")
    if table != _KEY or not rest:
        return [key]
    stations = data[_KEY]
    if isinstance(stations, list | tuple):
        return [key] if rest[0].isdecimal() else [".".join((_KEY, str(n), *rest)) for n in range(len(stations))]
    if not rest[0].isdecimal():
        return [key]
    if int(rest[0]):
        raise InputError(f"{key}: there is only one station, whose number is 0")
    return [".".join((_KEY, *rest[1:]))]
