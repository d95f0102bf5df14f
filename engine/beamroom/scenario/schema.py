"""The scenario's keys, defaults and ranges. The window's inspector is generated from these fields."""

import math
from collections.abc import Collection
from decimal import Decimal
from itertools import count, pairwise
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    Strict,
    field_validator,
    model_validator,
)

from beamroom.common.errors import BadKey
from beamroom.geometry import Geometry, box_geometry
from beamroom.scenario import limits
from beamroom.scenario.channel_models import CHANNEL_MODELS, Listing

SPEED_OF_LIGHT = 299_792_458.0


def _lower_case(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


def _as_one_line(value: Any) -> Any:
    """Names of columns may come as a list, or as a table of name = title."""
    if isinstance(value, dict):
        value = [f"{name}={title}" for name, title in value.items()]
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return value


def _last_place(typed: Decimal) -> Decimal:
    """One unit in the last digit of a number that may have been rounded. One with under three digits is exact."""
    _, digits, exponent = typed.normalize().as_tuple()
    return Decimal(10) ** int(exponent) if len(digits) >= 3 else Decimal(0)


class OneOf(AfterValidator):
    """As a Literal, for names that a registry lists."""

    names: Collection[str]

    def __init__(self, names: Collection[str]) -> None:
        super().__init__(self._check)
        object.__setattr__(self, "names", names)

    def _check(self, value: str) -> str:
        if value not in self.names:
            raise ValueError(f"must be {' or '.join(map(repr, self.names))}, not {value!r:.60}")
        return value


AnyCase = BeforeValidator(_lower_case)
Number = Annotated[float, Strict()]
Count = Annotated[int, BeforeValidator(_not_boolean)]
Point = tuple[Number, Number, Number]
Length = Annotated[Number, Field(ge=0.01, le=1000)]
Material = Annotated[
    Literal["plasterboard", "concrete", "brick", "wood", "glass", "ceiling-board", "marble", "metal", "absorber"],
    AnyCase,
]
Content = Annotated[Literal["shared", "per-player"], AnyCase]
AxesName = Literal["unity", "opengl", "z-up", "unreal", "opencv", "z-up-camera"]
Orientation = Literal["angles", "quaternion", "direction"]
QuaternionOrder = Literal["xyzw", "wxyz"]
PitchFrom = Literal["horizon", "top", "bottom"]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Room(Section):
    size_m: tuple[Length, Length, Length] = Field((10.0, 10.0, 3.5), title="Size", description="Along x, y and z.")
    walls: Material = Field("plasterboard", title="Walls")
    floor: Material = Field("concrete", title="Floor")
    ceiling: Material = Field("ceiling-board", title="Ceiling")

    @property
    def geometry(self) -> Geometry:
        return box_geometry(self.size_m)


class BaseStation(Section):
    position_m: Point = Field((5.0, 5.0, 3.5), title="Position")
    antennas: Count = Field(6, ge=1, le=limits.MAX_ANTENNAS, title="Antennas")


class Radio(Section):
    model: Annotated[str, AnyCase, OneOf(CHANNEL_MODELS)] = Field(
        "physical", title="Channel model", description="`paper` is for reproducing the source paper only."
    )
    carrier_ghz: Number = Field(60.0, ge=0.1, le=1000, title="Carrier")
    bandwidth_mhz: Number = Field(1000.0, ge=0.001, le=100_000, title="Bandwidth")
    power_dbm: Number = Field(30.0, ge=-200, le=120, title="Transmit power")
    noise_figure_db: Number = Field(10.0, ge=0, le=100, title="Noise figure", description="Physical model only.")
    head_loss_db: Number = Field(
        20.0, ge=0, le=200, title="Head loss", description="For a path that arrives from behind the head."
    )
    diffuse_db: Number = Field(
        -30.0, ge=-300, le=0, title="Diffuse part", description="Random scatter, relative to free space."
    )
    csi_error: Number = Field(
        0.0, ge=0, lt=1, title="CSI error", description="The estimates' relative error, as an amplitude. 0 is perfect."
    )
    csi_margin: Number = Field(
        2.0, ge=0, le=100, title="CSI margin", description="How much is held back against that error. 0 is nothing."
    )

    rate_cap: Number = Field(
        0.0, ge=0, le=1000, title="Rate cap", description="The most bit/s/Hz that one stream carries. 0 is no cap."
    )
    pilot_us: Number = Field(
        0.0, ge=0, le=1e6, title="Pilot length", description="Pilots take their time from the downlink window."
    )
    pilot_group: Count = Field(
        16, ge=1, le=limits.MAX_ELEMENTS, title="Pilot group", description="How many IRS elements share a pilot."
    )

    @property
    def listing(self) -> Listing:
        return CHANNEL_MODELS[self.model]

    @property
    def wavelength_m(self) -> float:
        return SPEED_OF_LIGHT / (self.carrier_ghz * 1e9)


class Panel(Section):
    position_m: Point = Field((5.0, 0.0, 1.75), title="Centre", description="It faces away from the nearest wall.")
    rows: Count = Field(64, ge=1, le=limits.MAX_ELEMENTS, title="Rows")
    columns: Count = Field(64, ge=1, le=limits.MAX_ELEMENTS, title="Columns")
    phase_bits: Count = Field(0, ge=0, le=8, title="Phase bits", description="0 is continuous.")
    loss_db: Number = Field(0.0, ge=0, le=200, title="Reflection loss")

    @property
    def elements(self) -> int:
        return self.rows * self.columns


class User(Section):
    position_m: Point = Field((5.0, 5.0, 1.7), title="Headset", description="Where it is at the time below.")
    at_s: Number = Field(0.0, ge=0, le=1e9, title="Is there at", description="The walk passes that position then.")
    zone_m: Number = Field(2.7, ge=0, le=1000, title="Zone side", description="0 stands still.")
    zone_centre_m: tuple[Number, Number] | None = Field(
        None, title="Zone centre", description="Unset, the zone is centred on the position."
    )
    gaze_deg: tuple[Annotated[Number, Field(ge=-360, le=360)], Annotated[Number, Field(ge=-90, le=90)]] | None = Field(
        None, title="Fixed gaze", description="A longitude and latitude in place of a head trace."
    )
    viewer: Annotated[Count, Field(ge=0, le=1_000_000)] | None = Field(
        None, title="Viewer", description="Whose head trace drives this user, from 0. Unset, viewers go in order."
    )
    content: Content | None = Field(None, title="Content", description="Unset, it is the video's.")
    draws: Annotated[Count, Field(ge=0, le=1_000_000)] | None = Field(
        None, title="Draws", description="Which random walk and fading are this user's. Unset, they go in order."
    )

    @property
    def zone_centre(self) -> tuple[float, float]:
        """A zone follows a user who is placed outside it."""
        (x, y) = self.position_m[:2]
        half = self.zone_m / 2
        centre = self.zone_centre_m or (x, y)
        return min(max(centre[0], x - half), x + half), min(max(centre[1], y - half), y + half)


class Obstacle(Section):
    centre_m: Point = Field((3.0, 5.0, 1.75), title="Centre")
    size_m: tuple[Length, Length, Length] = Field((0.6, 0.6, 3.5), title="Size")
    loss_db: Number = Field(80.0, ge=0, le=300, title="Through loss", description="The depth of its deepest shadow.")


class Video(Section):
    tile_rows: Count = Field(4, ge=1, le=limits.MAX_TILES, title="Tile rows")
    tile_columns: Count = Field(6, ge=1, le=limits.MAX_TILES, title="Tile columns")
    bitrates_mbps: tuple[Annotated[Number, Field(ge=0.001, le=1e6)], ...] = Field(
        (2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0),
        min_length=1,
        max_length=limits.MAX_BITRATES,
        title="Bitrate ladder",
        description="For one tile.",
    )
    kappa: Number = Field(10.0, ge=0, le=1e6, title="Kappa", description="The cost of variance among tiles in view.")
    tile_s: Number = Field(1.0, ge=0.001, le=60, title="Tile duration")
    window_ms: Number = Field(10.0, ge=0.001, le=60_000, title="Downlink window")
    slot_s: Number = Field(0.1, ge=0.001, le=60, title="Slot spacing")
    view_deg: tuple[Annotated[Number, Field(ge=1, le=179)], Annotated[Number, Field(ge=1, le=179)]] = Field(
        (110.0, 90.0), title="Field of view", description="Horizontal and vertical."
    )
    viewport: Annotated[Literal["frustum", "rectangle"], AnyCase] = Field(
        "frustum", title="Viewport", description="The true frustum, or the paper's flat rectangle."
    )

    content: Content = Field(
        "shared", title="Content", description="One video for all, or a picture for each player, as in a game."
    )

    @field_validator("bitrates_mbps")
    @classmethod
    def _ascending(cls, ladder: tuple[float, ...]) -> tuple[float, ...]:
        ladder = tuple(sorted(ladder))
        for lower, higher in pairwise(ladder):
            if lower == higher:
                raise ValueError(f"lists {lower:g} twice")
        return ladder

    @property
    def tiles(self) -> int:
        return self.tile_rows * self.tile_columns

    @property
    def window_fits(self) -> bool:
        """Whether the window is no longer than a tile lasts, to the precision with which the two were typed."""
        window_ms = Decimal(str(self.window_ms))
        tile_ms = 1000 * Decimal(str(self.tile_s))
        if window_ms <= tile_ms or math.isclose(window_ms, tile_ms):
            return True
        return window_ms - tile_ms < max(_last_place(window_ms), _last_place(tile_ms))


class Audience(Section):
    traces: str | None = Field(None, title="Head traces", description="A file or folder. Unset, gaze is synthetic.")
    video: Annotated[str, Field(coerce_numbers_to_str=True)] | None = Field(None, title="Video")
    format: Annotated[str, AnyCase] | None = Field(None, title="Format", description="Unset, it is recognised.")
    angle_unit: Annotated[Literal["deg", "rad"], AnyCase] | None = Field(None, title="Angles")
    time_unit: Annotated[Literal["s", "ms", "us", "ns"], AnyCase] | None = Field(None, title="Times")
    axes: Annotated[AxesName, AnyCase] | None = Field(
        None, title="Axes", description="Of a table's quaternions, Euler angles or direction vectors."
    )
    columns: Annotated[str, BeforeValidator(_as_one_line)] | None = Field(
        None, title="Columns", description="All in order, as time,yaw,pitch; or some, as time=clock,yaw=3."
    )
    frame_rate: Annotated[Number, Field(ge=0.001, le=1e6)] | None = Field(
        None, title="Frame rate", description="Frames a second, for a table that has no times."
    )
    orientation: Annotated[Orientation, AnyCase] | None = Field(
        None, title="Orientation", description="Which to read, where a table has more than one."
    )
    quaternion_order: Annotated[QuaternionOrder, AnyCase] | None = Field(
        None, title="Quaternion order", description="Where its parts are numbered or listed, and not named."
    )
    pitch_from: Annotated[PitchFrom, AnyCase] | None = Field(
        None, title="Pitch counts from", description="From the top or the bottom, level is 90 degrees."
    )
    flip_yaw: bool = Field(False, title="Yaw grows leftwards")
    flip_pitch: bool = Field(False, title="Pitch grows downwards")
    start_s: Number = Field(0.0, ge=0, le=1e12, title="Start time", description="Into the traces, for slot 0.")
    heading_deg: Number = Field(
        0.0, ge=-360, le=360, title="Heading", description="Which way longitude 0 faces: 0 is +x, 90 is +y."
    )
    walk_mps: Number = Field(0.3, ge=0, le=5, title="Walking speed")

    @property
    def trace_keys(self) -> dict[str, Any]:
        """The keys that say which traces are read, and how."""
        return self.model_dump(exclude={"start_s", "heading_deg", "walk_mps"})


class Wall(NamedTuple):
    """A vertical wall: `axis` is normal to it, and `inward` is +1 or -1 along that axis."""

    axis: int
    inward: int


def _numbered(given: list[int | None]) -> list[int]:
    """Those without a number take the lowest that are free."""
    free = (number for number in count() if number not in given)
    return [next(free) if number is None else number for number in given]


_USUAL_SPOTS = ((0.2, 0.3), (0.5, 0.25), (0.8, 0.3), (0.2, 0.7), (0.5, 0.75), (0.8, 0.7))


class Scenario(Section):
    """The origin is a floor corner, and z is up."""

    version: Count = Field(1, title="Version")
    notes: str | None = Field(None, max_length=2000, title="Notes", description="Shown when the scenario opens.")
    seed: Count = Field(0, ge=0, le=2**63 - 1, title="Seed", description="Of walking, fading and synthetic gaze.")
    room: Room = Room()
    base_station: BaseStation = BaseStation()
    radio: Radio = Radio()
    video: Video = Video()
    audience: Audience = Audience()
    irs: tuple[Panel, ...] = Field((), max_length=limits.MAX_PANELS)
    users: tuple[User, ...] = Field((), min_length=1, max_length=limits.MAX_USERS)
    obstacles: tuple[Obstacle, ...] = Field((), max_length=limits.MAX_OBSTACLES)

    @model_validator(mode="before")
    @classmethod
    def _defaults_that_fit_the_room(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        if isinstance(version := data.get("version", 1), int) and version != 1:
            raise BadKey("version", f"this Beamroom reads version 1, not {version}")
        try:
            width, depth, height = Room.model_validate(data.get("room", {})).size_m
        except ValueError:  # reported in its own place
            width, depth, height = Room().size_m
        spots = [(round(x * width, 6), round(y * depth, 6), min(1.7, height)) for x, y in _USUAL_SPOTS]
        filled = {"users": [{"position_m": spot} for spot in spots], **data}
        if isinstance(station := filled.get("base_station", {}), dict):
            filled["base_station"] = {"position_m": (width / 2, depth / 2, height), **station}
        for name, key, place in (
            ("irs", "position_m", (width / 2, 0, height / 2)),
            ("users", "position_m", (width / 2, depth / 2, min(1.7, height))),
            ("obstacles", "centre_m", (0.3 * width, depth / 2, height / 2)),
        ):
            if isinstance(filled.get(name), list | tuple):
                filled[name] = [{key: place, **entry} if isinstance(entry, dict) else entry for entry in filled[name]]
        return filled

    @model_validator(mode="after")
    def _within_limits_and_walls(self) -> Self:
        if self.elements > limits.MAX_ELEMENTS:
            raise BadKey("irs", f"{self.elements:,} elements in all, and the limit is {limits.MAX_ELEMENTS:,}")
        if self.video.tiles > limits.MAX_TILES:
            raise BadKey("video", f"{self.video.tiles:,} tiles, and the limit is {limits.MAX_TILES:,}")
        if (tiles := self.video.tiles * self.picture_count) > limits.MAX_TILES:
            raise BadKey("video", f"{tiles:,} tiles in the players' pictures, and the limit is {limits.MAX_TILES:,}")
        if self.pilot_ms >= self.video.window_ms:
            raise BadKey(
                "radio.pilot_us", f"the pilots take {self.pilot_ms:.3g} ms, which leaves nothing of the window"
            )
        if not self.video.window_fits:
            raise BadKey("video.window_ms", f"{self.video.window_ms:g} ms is longer than a tile lasts (video.tile_s)")
        places = {"base_station.position_m": self.base_station.position_m}
        places |= {f"irs.{i}.position_m": panel.position_m for i, panel in enumerate(self.irs)}
        places |= {f"users.{i}.position_m": user.position_m for i, user in enumerate(self.users)}
        places |= {f"obstacles.{i}.centre_m": box.centre_m for i, box in enumerate(self.obstacles)}
        for key, point in places.items():
            if not all(0 <= value <= side for value, side in zip(point, self.room.size_m, strict=True)):
                where = ", ".join(f"{v:g}" for v in point)
                size = " x ".join(f"{v:g}" for v in self.room.size_m)
                raise BadKey(key, f"[{where}] is outside the {size} m room")
        for i, panel in enumerate(self.irs if self.radio.listing.is_to_scale else ()):
            width, height = self.panel_size_m(panel)
            for axis, extent in ((1 - self.wall_of(panel.position_m).axis, width), (2, height)):
                centre = panel.position_m[axis]
                if min(centre, self.room.size_m[axis] - centre) < extent / 2 - 1e-9:
                    raise BadKey(
                        f"irs.{i}",
                        f"at {self.radio.carrier_ghz:g} GHz this panel is {width:.3g} x {height:.3g} m, "
                        "and sticks out of the room; move it, or give it fewer rows or columns",
                    )
        return self

    @property
    def geometry(self) -> Geometry:
        return self.room.geometry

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
        """Each user sends one pilot for the direct path, and one for each group of elements."""
        return self.radio.pilot_us / 1e3 * len(self.users) * (1 + math.ceil(self.elements / self.radio.pilot_group))

    @property
    def airtime(self) -> float:
        """The fraction of the time for which the base station holds the channel, with the pilots."""
        return min(self.video.window_ms / 1e3 / self.video.tile_s, 1.0)

    def panel_size_m(self, panel: Panel) -> tuple[float, float]:
        """Width and height, with elements half a wavelength apart."""
        return panel.columns * self.radio.wavelength_m / 2, panel.rows * self.radio.wavelength_m / 2

    def wall_of(self, point: tuple[float, ...]) -> Wall:
        """The nearest wall."""
        width, depth, _ = self.room.size_m
        x, y = point[:2]
        return min((y, Wall(1, 1)), (depth - y, Wall(1, -1)), (x, Wall(0, 1)), (width - x, Wall(0, -1)))[1]

    def zone_of(self, user: User) -> tuple[tuple[float, float], tuple[float, float]]:
        """The x and y ranges of a user's walk, which stops short of the walls."""
        ranges = []
        for axis, centre in enumerate(user.zone_centre):
            place = user.position_m[axis]
            half = user.zone_m / 2
            side = self.room.size_m[axis]
            shoulder = min(0.25, side / 2)
            ranges.append((min(max(centre - half, shoulder), place), max(min(centre + half, side - shoulder), place)))
        return ranges[0], ranges[1]

    @property
    def power_w(self) -> float:
        return math.pow(10, (self.radio.power_dbm - 30) / 10)

    @property
    def budget_db(self) -> float:
        """Added to a path gain, this gives the SNR of a user who has all the power and all the antennas."""
        return 10 * math.log10(self.power_w * self.base_station.antennas / self.noise_w)

    @property
    def noise_w(self) -> float:
        figure_db = self.radio.noise_figure_db if self.radio.listing.has_noise_figure else 0
        return math.pow(10, (-174 + figure_db - 30) / 10) * self.radio.bandwidth_mhz * 1e6
