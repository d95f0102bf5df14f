"""The tables of the radio and the audience, with their keys, defaults and ranges."""

import math
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from beamroom.common.errors import BadKey
from beamroom.scenario import limits
from beamroom.scenario.channel_models import CHANNEL_MODELS, DEFAULT_SUBBANDS, DEFAULT_TURNS, Listing
from beamroom.scenario.fields import AnyCase, Count, Number, OneOf, Point, Section
from beamroom.scenario.predictors import HOLD, PredictorName, file_of
from beamroom.scenario.radio_defaults import IDEAL_DEFAULTS, IDEAL_PANEL_SIDE, with_defaults
from beamroom.scenario.standard_files import IDEAL, built_in_standard
from beamroom.scenario.standards import AirInterface, RegionName, Standard

SPEED_OF_LIGHT = 299_792_458.0
HEADSET_HEIGHT_M = 1.7  # of a user for whom none is given
_FEWEST_ROUNDED_DIGITS = 3  # a number that is typed with fewer is taken as exact
_ON_PLAYING = {"start_s", "heading_deg", "walk_mps", "motion", "replay_positions", "replay_height", "replay_roll"}

Content = Annotated[Literal["shared", "per-player"], AnyCase]
AxesName = Literal["unity", "opengl", "z-up", "unreal", "opencv", "z-up-camera"]
Orientation = Literal["angles", "quaternion", "direction"]
QuaternionOrder = Literal["xyzw", "wxyz"]
PitchFrom = Literal["horizon", "top", "bottom"]
_Coordinate = Annotated[Number, Field(ge=-1e9, le=1e9)]
Spot = tuple[_Coordinate, _Coordinate]
Motion = Literal["stroll", "game"]
StationNumber = Annotated[Count, Field(ge=0, lt=limits.MAX_STATIONS)]
Direction = tuple[Annotated[Number, Field(ge=-360, le=360)], Annotated[Number, Field(ge=-90, le=90)]]


def _as_one_line(value: Any) -> Any:
    """Join the names of columns, which may come as a list, or as a table of name = title."""
    if isinstance(value, dict):
        value = [f"{name}={title}" for name, title in value.items()]
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return value


def _last_place(typed: Decimal) -> Decimal:
    """One unit in the last digit of a number that may have been rounded."""
    _, digits, exponent = typed.normalize().as_tuple()
    return Decimal(10) ** int(exponent) if len(digits) >= _FEWEST_ROUNDED_DIGITS else Decimal(0)


class BaseStation(Section):
    position_m: Point = Field((5.0, 5.0, 3.5), title="Position")
    antennas: Count = Field(6, ge=1, le=limits.MAX_ANTENNAS, title="Antennas")
    rows: Annotated[Count, Field(ge=1, le=limits.MAX_ANTENNAS)] | None = Field(
        None, title="Rows", description="Of the array, whose last row may be short. Unset, it is the squarest grid."
    )
    facing_deg: Direction | None = Field(
        None,
        title="Facing",
        description="The array's azimuth (0 is +x, 90 is +y) and elevation. Unset, it lies flat on its wall, or level.",
    )
    power_dbm: Annotated[Number, Field(ge=-200, le=120)] | None = Field(
        None, title="Transmit power", description="Unset, it is the radio's."
    )
    channel: Annotated[Count, Field(ge=1, le=limits.MAX_CHANNEL)] | None = Field(
        None, title="Channel", description="From 1. Unset, it has its own while they last, and then the quietest."
    )

    @property
    def array_shape(self) -> tuple[int, int]:
        """The rows and columns of the antennas."""
        divisors = (rows for rows in range(1, math.isqrt(self.antennas) + 1) if self.antennas % rows == 0)
        columns = math.ceil(self.antennas / (self.rows or max(divisors)))
        return math.ceil(self.antennas / columns), columns


class Radio(Section):
    """The defaults below are the ideal radio's. A standard has its own for those of `IDEAL_DEFAULTS`."""

    standard: str = Field(
        IDEAL, title="Standard", description="It sets the rates and limits, and the default carrier, width and power."
    )
    definition: Standard | None = None  # the contents of the user's own file, so that results can do without it
    region: Annotated[RegionName, AnyCase] = Field(
        "us", title="Region", description="Whose channels and limit on EIRP a standard keeps to."
    )
    model: Annotated[str, AnyCase, OneOf(CHANNEL_MODELS)] = Field(
        "physical", title="Channel model", description="`paper` is for reproducing the source paper only."
    )
    carrier_ghz: Number = Field(IDEAL_DEFAULTS["carrier_ghz"], ge=0.1, le=1000, title="Carrier")
    bandwidth_mhz: Number = Field(IDEAL_DEFAULTS["bandwidth_mhz"], ge=0.001, le=100_000, title="Bandwidth")
    subbands: Count = Field(
        DEFAULT_SUBBANDS,
        ge=1,
        le=limits.MAX_SUBBANDS,
        title="Sub-bands",
        description="Equal parts of the band, each with its own beams. 1 is the carrier alone. Physical model only.",
    )
    turns: Count = Field(
        DEFAULT_TURNS,
        ge=1,
        le=limits.MAX_TURNS,
        title="Most turns",
        description="The window is shared among up to this many sets of beams and phases. 1 serves everyone at once.",
    )
    turn_gap_us: Number = Field(
        IDEAL_DEFAULTS["turn_gap_us"],
        ge=0,
        le=1e6,
        title="Turn gap",
        description="The time that is lost between one turn and the next.",
    )
    handover_ms: Number = Field(
        50.0, ge=0, le=5000, title="Handover", description="How long a user who changes station gets nothing."
    )
    bounces: Count = Field(
        2, ge=0, le=limits.MAX_BOUNCES, title="Bounces", description="The most reflections on a path."
    )
    diffraction: bool = Field(
        True, title="Diffraction", description="Shadows have soft edges. Without it, they are sharp."
    )
    power_dbm: Number = Field(IDEAL_DEFAULTS["power_dbm"], ge=-200, le=120, title="Transmit power")
    noise_figure_db: Number = Field(
        IDEAL_DEFAULTS["noise_figure_db"], ge=0, le=100, title="Noise figure", description="Physical model only."
    )
    head_loss_db: Number = Field(
        IDEAL_DEFAULTS["head_loss_db"],
        ge=0,
        le=200,
        title="Head loss",
        description="For a path that arrives from behind the head.",
    )
    diffuse_db: Number = Field(
        -30.0, ge=-300, le=0, title="Diffuse part", description="Random scatter, relative to free space."
    )
    csi_error: Number = Field(
        0.0, ge=0, lt=1, title="CSI error", description="The estimates' relative error, as an amplitude. 0 is perfect."
    )
    csi_age_ms: Number = Field(
        0.0, ge=0, le=10_000, title="CSI age", description="The beams are planned on the channels of this long ago."
    )
    csi_margin: Number = Field(
        2.0, ge=0, le=100, title="CSI margin", description="How much is held back against error and age. 0 is nothing."
    )
    rate_cap: Number = Field(
        0.0,
        ge=0,
        le=1000,
        title="Rate cap",
        description="The most bit/s/Hz that a headset decodes, common and private together. 0 is no cap.",
    )
    pilot_us: Number = Field(
        0.0, ge=0, le=1e6, title="Pilot length", description="Pilots take their time from the downlink window."
    )
    pilot_group: Count = Field(
        16, ge=1, le=limits.MAX_ELEMENTS, title="Pilot group", description="How many IRS elements share a pilot."
    )

    @model_validator(mode="before")
    @classmethod
    def _defaults_of_the_standard(cls, data: Any) -> Any:
        return with_defaults(data) if isinstance(data, dict) else data

    @model_validator(mode="after")
    def _keeps_to_the_standard(self) -> Self:
        if (standard := self.standard_data) is None:
            return self
        if self.region not in standard.regions or not (counts := standard.channel_counts(self.region)):
            regions = ", ".join(name for name in standard.regions if standard.channel_counts(name))
            raise BadKey(
                "radio.region", f"{standard.name} has no channels in {self.region}; it has {regions or 'none'}"
            )
        if self.bandwidth_mhz not in counts:
            widths = ", ".join(f"{mhz:g}" for mhz in counts)
            raise BadKey(
                "radio.bandwidth_mhz", f"{standard.name} has widths of {widths} MHz, not {self.bandwidth_mhz:g}"
            )
        if standard.band_ghz and not standard.has_carrier(self.carrier_ghz):
            low, high = standard.band_ghz
            raise BadKey("radio.carrier_ghz", f"{standard.name} has {low:g} to {high:g} GHz, not {self.carrier_ghz:g}")
        return self

    @property
    def standard_data(self) -> Standard | None:
        """What the standard's file says, or None for the ideal radio."""
        return self.definition or built_in_standard(self.standard)

    @property
    def definition_file(self) -> Path | None:
        """The user's own file, unless its contents came inside another."""
        return Path(self.standard) if self.definition and Path(self.standard).is_absolute() else None

    @property
    def air_interface(self) -> AirInterface | None:
        standard = self.standard_data
        return standard.air_interface(self.bandwidth_mhz, self.region) if standard else None

    @property
    def listing(self) -> Listing:
        return CHANNEL_MODELS[self.model]

    @property
    def sampled_subbands(self) -> int:
        """How many sub-bands the channels have."""
        return self.subbands if self.listing.has_delays else 1

    @property
    def has_perfect_csi(self) -> bool:
        return not (self.csi_error or self.csi_age_ms)

    @property
    def wavelength_m(self) -> float:
        return SPEED_OF_LIGHT / (self.carrier_ghz * 1e9)


class Panel(Section):
    position_m: Point = Field((5.0, 0.0, 1.75), title="Centre")
    facing_deg: Direction | None = Field(
        None,
        title="Facing",
        description="Azimuth (0 is +x, 90 is +y) and elevation. Unset, it faces away from its wall or the ceiling.",
    )
    rows: Count = Field(IDEAL_PANEL_SIDE, ge=1, le=limits.MAX_ELEMENTS, title="Rows")
    columns: Count = Field(IDEAL_PANEL_SIDE, ge=1, le=limits.MAX_ELEMENTS, title="Columns")
    phase_bits: Count = Field(0, ge=0, le=8, title="Phase bits", description="0 is continuous.")
    loss_db: Number = Field(0.0, ge=0, le=200, title="Reflection loss")
    station: StationNumber | None = Field(
        None, title="Station", description="Which it serves. Unset, the one that feeds it best."
    )

    @property
    def elements(self) -> int:
        return self.rows * self.columns


class User(Section):
    position_m: Point = Field(
        (5.0, 5.0, HEADSET_HEIGHT_M), title="Headset", description="Where it is at the time below."
    )
    at_s: Number = Field(0.0, ge=0, le=1e9, title="Is there at", description="The walk passes that position then.")
    zone_m: Number = Field(2.7, ge=0, le=1000, title="Zone side", description="0 stands still.")
    zone_centre_m: tuple[Number, Number] | None = Field(
        None, title="Zone centre", description="Unset, the zone is centred on the position."
    )
    path_m: Annotated[tuple[Spot, ...], Field(min_length=2, max_length=limits.MAX_PATH_POINTS)] | None = Field(
        None, title="Path", description="Walked there and back from its first point, or round if it ends there."
    )
    path_mps: Number = Field(1.0, ge=0, le=5, title="Speed on path")
    turn_deg: Number = Field(
        0.0, ge=-360, le=360, title="Turned by", description="Turns their gaze and recorded walk, anticlockwise."
    )
    gaze_deg: Direction | None = Field(
        None, title="Fixed gaze", description="A longitude and latitude in place of a head trace."
    )
    viewer: Annotated[Count, Field(ge=0, le=1_000_000)] | None = Field(
        None, title="Viewer", description="Whose head trace drives this user, from 0. Unset, viewers go in order."
    )
    content: Content | None = Field(None, title="Content", description="Unset, it is the video's.")
    draws: Annotated[Count, Field(ge=0, le=1_000_000)] | None = Field(
        None, title="Draws", description="Which random walk and fading are this user's. Unset, they go in order."
    )
    station: StationNumber | None = Field(
        None, title="Station", description="Which serves them. Unset, the best, with the load balanced."
    )

    def walked_m(self, time_s: float) -> float:
        """How far along a path they have come. They are at its start at `at_s`."""
        return self.path_mps * (time_s - self.at_s)

    @property
    def zone_centre(self) -> tuple[float, float]:
        """The middle of the zone, which follows a user who is placed outside it."""
        x, y = self.position_m[:2]
        half = self.zone_m / 2
        centre = self.zone_centre_m or (x, y)
        return min(max(centre[0], x - half), x + half), min(max(centre[1], y - half), y + half)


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
    headset_target_mbps: Annotated[Number, Field(ge=0, le=1e9)] | None = Field(
        None,
        title="Headset target",
        description="A player who gets less has a glitch. Unset, any served slot meets it.",
    )
    lookahead_ms: Number = Field(
        0.0,
        ge=0,
        le=limits.MAX_LOOKAHEAD_MS,
        title="Lookahead",
        description="Tiles are chosen from the gaze that is known this long before they are seen.",
    )
    margin_deg: Number = Field(
        0.0,
        ge=limits.MARGINS_DEG[0],
        le=limits.MARGINS_DEG[1],
        title="View margin",
        description="Added to each side of the predicted view. A wider one misses less, and sends more tiles.",
    )
    predictor: PredictorName = Field(HOLD, title="Predictor", description="Of the gaze, where there is a lookahead.")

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
    def is_forecast(self) -> bool:
        """Whether the tiles that are sent may be other than those in view."""
        return bool(self.lookahead_ms or self.margin_deg)

    @property
    def runs_own_predictor(self) -> bool:
        file = file_of(self.predictor)
        return bool(self.lookahead_ms and file and file.function)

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
    position_unit: Annotated[Literal["m", "cm", "mm", "in", "ft"], AnyCase] | None = Field(None, title="Positions")
    axes: Annotated[AxesName, AnyCase] | None = Field(
        None, title="Axes", description="Of a table's positions, quaternions, Euler angles or direction vectors."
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
    motion: Annotated[Motion, AnyCase] = Field(
        "stroll", title="Motion", description="Of synthetic people. In a game they step quickly, duck and turn fast."
    )
    replay_positions: bool = Field(
        True, title="Replay positions", description="Where the traces have them. Otherwise walks are synthetic."
    )
    replay_height: bool = Field(
        True, title="Replay height", description="Where the traces count it from the floor. Otherwise it is the user's."
    )
    replay_roll: bool = Field(True, title="Replay roll", description="Where the traces have it.")

    @property
    def trace_keys(self) -> dict[str, Any]:
        """The keys that say which traces are read, and how."""
        return self.model_dump(exclude=_ON_PLAYING)
