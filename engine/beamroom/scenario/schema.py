"""The whole scenario: its tables, the checks across them, and what follows from them together."""

import math
from itertools import count
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from beamroom.common.errors import BadKey
from beamroom.geometry import Geometry, Mount, mount_facing
from beamroom.geometry.wall import Vector
from beamroom.scenario import limits
from beamroom.scenario.backdrop import Backdrop
from beamroom.scenario.building import Obstacle, Opening, Partition, Room, geometry_of
from beamroom.scenario.fields import Count, Section
from beamroom.scenario.mounting import panel_facing
from beamroom.scenario.radio_defaults import panel_side_under
from beamroom.scenario.sections import HEADSET_HEIGHT_M, Audience, BaseStation, Panel, Radio, User, Video
from beamroom.scenario.stations import Stations

_VERSION = 1
# Where the default users stand, as fractions of the room's width and depth.
_USUAL_SPOTS = ((0.2, 0.3), (0.5, 0.25), (0.8, 0.3), (0.2, 0.7), (0.5, 0.75), (0.8, 0.7))
_SHOULDER_M = 0.25  # how near a walker comes to a wall
_WELL_INSIDE_M = 0.75  # from the outline, for what has no position of its own
_FLUSH_M = 1e-9  # a panel that sticks out by less only touches the edge
_THERMAL_NOISE_DBM_PER_HZ = -174
_DBM_AT_ONE_WATT = 30


def _numbered(given: list[int | None]) -> list[int]:
    """The given numbers, with the lowest that are free in the gaps."""
    taken = set(given)
    free = (number for number in count() if number not in taken)
    return [next(free) if number is None else number for number in given]


def _usual_place(geometry: Geometry, x: float, y: float, z_m: float) -> Vector:
    """The point at these fractions of the plan's bounds, or if the outline leaves that out, one nearby."""
    x_m, y_m, _ = geometry.at(x, y, 0)
    if not geometry.is_box:
        x_m, y_m, _ = geometry.clamped((x_m, y_m, z_m), (_WELL_INSIDE_M, _WELL_INSIDE_M, 0))
    return round(x_m, 6), round(y_m, 6), z_m


def _usual_panel_place(geometry: Geometry) -> Vector:
    """The middle of the first wall, or for an outline, of the longest."""
    wall = geometry.walls[0] if geometry.is_box else max(geometry.walls, key=lambda wall: wall.length_m)
    x_m, y_m = wall.point_at(wall.length_m / 2)
    return round(x_m, 6), round(y_m, 6), geometry.height_m / 2


def _with_default_places(data: dict[str, Any], geometry: Geometry) -> dict[str, Any]:
    """A copy of the data, in which whatever has no position has one that suits the room."""
    height_m = geometry.height_m
    head_m = min(HEADSET_HEIGHT_M, height_m)
    filled = dict(data)
    if "users" not in filled:
        filled["users"] = [{"position_m": _usual_place(geometry, x, y, head_m)} for x, y in _USUAL_SPOTS]
    station = filled.get("base_station", {})
    if isinstance(station, dict) and "position_m" not in station:
        filled["base_station"] = {"position_m": _usual_place(geometry, 0.5, 0.5, height_m)} | station
    defaults = {
        "base_station": ("position_m", lambda: _usual_place(geometry, 0.5, 0.5, height_m)),
        "irs": ("position_m", lambda: _usual_panel_place(geometry)),
        "users": ("position_m", lambda: _usual_place(geometry, 0.5, 0.5, head_m)),
        "obstacles": ("centre_m", lambda: _usual_place(geometry, 0.3, 0.5, height_m / 2)),
    }
    for name, (key, default) in defaults.items():
        if isinstance(filled.get(name), list | tuple):
            filled[name] = [
                {key: default()} | entry if isinstance(entry, dict) and key not in entry else entry
                for entry in filled[name]
            ]
    return filled


def _with_default_panels(data: dict[str, Any]) -> dict[str, Any]:
    """The data, in which a panel of no given size has that which suits the standard."""
    if not isinstance(data.get("irs"), list | tuple):
        return data
    try:
        side = panel_side_under(Radio.model_validate(data.get("radio", {})).standard_data)
    except ValueError:  # reported in its own place
        return data
    size = {"rows": side, "columns": side}
    return data | {"irs": [size | panel if isinstance(panel, dict) else panel for panel in data["irs"]]}


class Scenario(Section):
    """A room, its radio and its audience. The floor is at z = 0, and z is up."""

    version: Count = Field(_VERSION, title="Version")
    notes: str | None = Field(None, max_length=2000, title="Notes", description="Shown when the scenario opens.")
    seed: Count = Field(0, ge=0, le=2**63 - 1, title="Seed", description="Of walking, fading and synthetic gaze.")
    room: Room = Room()
    base_station: Stations = BaseStation()
    radio: Radio = Radio()
    video: Video = Video()
    audience: Audience = Audience()
    irs: tuple[Panel, ...] = Field((), max_length=limits.MAX_PANELS)
    users: tuple[User, ...] = Field((), min_length=1, max_length=limits.MAX_USERS)
    partitions: tuple[Partition, ...] = Field((), max_length=limits.MAX_WALLS)
    openings: tuple[Opening, ...] = Field((), max_length=limits.MAX_OPENINGS)
    obstacles: tuple[Obstacle, ...] = Field((), max_length=limits.MAX_OBSTACLES)
    backdrop: Backdrop | None = Field(None, exclude=True)  # from every dump: it is only for the scenario's own file

    @model_validator(mode="before")
    @classmethod
    def _defaults_that_fit_the_room(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        version = data.get("version", _VERSION)
        if isinstance(version, int) and version != _VERSION:
            raise BadKey("version", f"this Beamroom reads version {_VERSION}, not {version}")
        try:
            room = Room.model_validate(data.get("room", {}))
        except ValueError:  # reported in its own place
            room = Room()
        return _with_default_places(_with_default_panels(data), geometry_of(room))

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        self._check_limits()
        self._check_timing()
        self._check_places()
        self._check_stations()
        self._check_channels()
        if self.radio.listing.is_to_scale:
            self._check_panels_fit()
        return self

    def _check_limits(self) -> None:
        if self.elements > limits.MAX_ELEMENTS:
            raise BadKey("irs", f"{self.elements:,} elements in all, and the limit is {limits.MAX_ELEMENTS:,}")
        subbands = self.radio.sampled_subbands
        if excess := limits.channel_excess(subbands, len(self.users), self.most_antennas, self.elements):
            raise BadKey("radio.subbands", excess)
        if self.video.tiles > limits.MAX_TILES:
            raise BadKey("video", f"{self.video.tiles:,} tiles, and the limit is {limits.MAX_TILES:,}")
        if (tiles := self.video.tiles * self.picture_count) > limits.MAX_TILES_OF_ALL_PICTURES:
            raise BadKey(
                "video",
                f"{tiles:,} tiles in the players' pictures, and the limit is {limits.MAX_TILES_OF_ALL_PICTURES:,}",
            )

    def _check_timing(self) -> None:
        if self.pilot_ms >= self.video.window_ms:
            raise BadKey(
                "radio.pilot_us", f"the pilots take {self.pilot_ms:.3g} ms, which leaves nothing of the window"
            )
        if not self.video.window_fits:
            raise BadKey("video.window_ms", f"{self.video.window_ms:g} ms is longer than a tile lasts (video.tile_s)")

    def _check_places(self) -> None:
        geometry = self.geometry
        places = {f"{self.station_key(i)}.position_m": station.position_m for i, station in enumerate(self.stations)}
        places |= {f"irs.{i}.position_m": panel.position_m for i, panel in enumerate(self.irs)}
        places |= {f"users.{i}.position_m": user.position_m for i, user in enumerate(self.users)}
        places |= {f"obstacles.{i}.centre_m": box.centre_m for i, box in enumerate(self.obstacles)}
        points = np.array(list(places.values()))
        is_inside = geometry.covers(points) & (points[:, 2] >= 0) & (points[:, 2] <= geometry.height_m)
        if not is_inside.all():
            key, point = list(places.items())[is_inside.argmin()]
            where = ", ".join(f"{value:g}" for value in point)
            outline = "" if geometry.is_box else "outline of the "
            raise BadKey(key, f"[{where}] is outside the {outline}{geometry.size_in_words} room")

    def _check_stations(self) -> None:
        last = len(self.stations) - 1
        for table in ("users", "irs"):
            for i, entry in enumerate(getattr(self, table)):
                if (entry.station or 0) > last:
                    raise BadKey(f"{table}.{i}.station", f"stations count from 0, and the last is {last}")

    def _check_channels(self) -> None:
        radio, channels = self.radio, self.channel_count
        for i, station in enumerate(self.stations):
            if radio.standard_data and channels and (station.channel or 1) > channels:
                listed = f"channels 1 to {channels}" if channels > 1 else "only channel 1"
                where = f"{radio.standard_data.name} at {radio.bandwidth_mhz:g} MHz in the {radio.region.upper()}"
                raise BadKey(f"{self.station_key(i)}.channel", f"{where} has {listed}, not {station.channel}")

    def _check_panels_fit(self) -> None:
        for i, panel in enumerate(self.irs):
            if self.sticks_out(panel):
                width, height = self.panel_size_m(panel)
                raise BadKey(
                    f"irs.{i}",
                    f"at {self.radio.carrier_ghz:g} GHz this panel is {width:.3g} x {height:.3g} m, "
                    "and sticks out of the room; move it, or give it fewer rows or columns",
                )

    @property
    def geometry(self) -> Geometry:
        return geometry_of(self.room, self.partitions, self.openings)

    @property
    def stations(self) -> tuple[BaseStation, ...]:
        return self.base_station if isinstance(self.base_station, tuple) else (self.base_station,)

    def station_key(self, number: int) -> str:
        """A station's dotted key, as its file has it."""
        return f"base_station.{number}" if len(self.stations) > 1 else "base_station"

    def station_name(self, number: int) -> str:
        """As within a sentence."""
        return f"station {number + 1}" if len(self.stations) > 1 else "the base station"

    @property
    def most_antennas(self) -> int:
        return max(station.antennas for station in self.stations)

    @property
    def channel_count(self) -> int | None:
        """How many channels the stations can choose from. None is as many as they like."""
        standard = self.radio.standard_data
        return standard.channel_counts(self.radio.region)[self.radio.bandwidth_mhz] if standard else None

    @property
    def carrier_sense_w(self) -> float:
        """The power from which one station hears another, and waits for it."""
        standard = self.radio.standard_data
        return standard.carrier_sense_w(self.radio.bandwidth_mhz) if standard else self.noise_w

    @property
    def elements(self) -> int:
        return sum(panel.elements for panel in self.irs)

    @property
    def viewers(self) -> list[int]:
        """The viewer who drives each user."""
        return _numbered([user.viewer for user in self.users])

    @property
    def draws(self) -> list[int]:
        """What each user's random numbers are keyed by, so that they outlast the deletion of another user."""
        return _numbered([user.draws for user in self.users])

    @property
    def pictures(self) -> list[int]:
        """Which picture each user sees. The shared video, if anyone watches it, is picture 0."""
        own = [(user.content or self.video.content) == "per-player" for user in self.users]
        numbers = count(0 if all(own) else 1)
        return [next(numbers) if alone else 0 for alone in own]

    @property
    def picture_count(self) -> int:
        return max(self.pictures) + 1

    @property
    def pilot_ms(self) -> float:
        """The time that the pilots take. Each user sends one for the direct path, and one for each group."""
        return self.radio.pilot_us / 1e3 * len(self.users) * (1 + math.ceil(self.elements / self.radio.pilot_group))

    @property
    def airtime(self) -> float:
        """The fraction of the time for which the base station holds the channel, with the pilots."""
        return min(self.video.window_ms / 1e3 / self.video.tile_s, 1.0)

    def panel_size_m(self, panel: Panel) -> tuple[float, float]:
        """Width and height, with elements half a wavelength apart."""
        return panel.columns * self.radio.wavelength_m / 2, panel.rows * self.radio.wavelength_m / 2

    def station_by(self, panel: Panel) -> BaseStation:
        """The station whose side of a partition a panel takes: its own, or else the nearest."""
        if panel.station is not None:
            return self.stations[panel.station]
        return min(self.stations, key=lambda station: math.dist(station.position_m, panel.position_m))

    def facing_of(self, panel: Panel) -> tuple[float, float]:
        return panel_facing(self.geometry, panel, self.station_by(panel))

    def panel_mount(self, panel: Panel) -> Mount:
        """Where a panel is in this room, and which way it faces. It need not be the scenario's own."""
        return mount_facing(panel.position_m, self.facing_of(panel))

    def sticks_out(self, panel: Panel) -> bool:
        """Whether any corner of a panel is outside the room."""
        geometry = self.geometry
        corners = self.panel_mount(panel).corners(*self.panel_size_m(panel))
        overshoot_m = np.abs(corners[:, 2] - geometry.height_m / 2).max() - geometry.height_m / 2
        return bool(overshoot_m > _FLUSH_M or not geometry.covers(corners).all())

    def zone_of(self, user: User) -> tuple[tuple[float, float], tuple[float, float]]:
        """The x and y ranges of a user's walk, which stops short of the walls."""
        low, high = self.geometry.bounds
        half = user.zone_m / 2
        ranges = []
        for axis, centre in enumerate(user.zone_centre):
            shoulder = min(_SHOULDER_M, (high[axis] - low[axis]) / 2)
            start = max(centre - half, low[axis] + shoulder)
            end = min(centre + half, high[axis] - shoulder)
            place = user.position_m[axis]  # which may be nearer to a wall than that
            ranges.append((min(start, place), max(end, place)))
        return ranges[0], ranges[1]

    def dbm_of(self, station: BaseStation) -> float:
        return round(10 * math.log10(self.power_of(station)) + _DBM_AT_ONE_WATT, 9)

    def power_of(self, station: BaseStation) -> float:
        """In watts."""
        power_dbm = self.radio.power_dbm if station.power_dbm is None else station.power_dbm
        return math.pow(10, (power_dbm - _DBM_AT_ONE_WATT) / 10)

    @property
    def power_w(self) -> float:
        """That of the strongest station."""
        return max(map(self.power_of, self.stations))

    @property
    def lone_beam_power_w(self) -> float:
        """What one beam from all the antennas may have, within any limit on EIRP."""
        air = self.radio.air_interface
        return min(self.power_w, air.eirp_w / self.most_antennas) if air else self.power_w

    @property
    def budget_db(self) -> float:
        """What to add to a path gain for the SNR of a user who has all the power and all the antennas."""
        return 10 * math.log10(self.lone_beam_power_w * self.most_antennas / self.noise_w)

    @property
    def noise_w(self) -> float:
        figure_db = self.radio.noise_figure_db if self.radio.listing.has_noise_figure else 0
        watts_per_hz = math.pow(10, (_THERMAL_NOISE_DBM_PER_HZ + figure_db - _DBM_AT_ONE_WATT) / 10)
        return watts_per_hz * self.radio.bandwidth_mhz * 1e6
