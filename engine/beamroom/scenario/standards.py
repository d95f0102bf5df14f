"""What a radio's data file says: its channels, rates, limits, and the cost of an exchange."""

import math
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from beamroom.scenario import limits
from beamroom.scenario.fields import Count, Number, Section

RegionName = Literal["us", "eu"]

_MOST_ROWS = 64  # of a table of rates or widths

Microseconds = Annotated[Number, Field(ge=0, le=1e6)]
Decibels = Annotated[Number, Field(ge=-200, le=120)]
Gigahertz = Annotated[Number, Field(ge=0.1, le=1000)]
Megahertz = Annotated[Number, Field(ge=0.001, le=100_000)]
Name = Annotated[str, Field(min_length=1, max_length=60)]
Streams = Annotated[Count, Field(ge=1, le=2)]  # there are only two polarisations
UsersAtOnce = Annotated[Count, Field(ge=1, le=limits.MAX_USERS)]
McsNumber = Annotated[Count, Field(ge=0, le=1000)]


class Width(Section):
    mhz: Megahertz
    msymbols_per_s: Number = Field(ge=0.001, le=1e6)  # that carry data, in one stream and on all subcarriers together


class Mcs(Section):
    number: McsNumber
    bits: Number = Field(ge=0.001, le=64)  # of data in a symbol: those of the modulation, times the code rate
    sinr_db: Decibels  # the least that each stream needs


class Region(Section):
    eirp_dbm: Decibels
    eirp_dbm_per_mhz: Decibels | None = None
    channels: tuple[Annotated[Count, Field(ge=0, le=limits.MAX_CHANNEL)], ...]  # how many, at each width

    def limit_dbm(self, bandwidth_mhz: float) -> float:
        if self.eirp_dbm_per_mhz is None:
            return self.eirp_dbm
        return min(self.eirp_dbm, self.eirp_dbm_per_mhz + 10 * math.log10(bandwidth_mhz))


class Exchange(Section):
    """One frame of data, with all that goes before and after it."""

    contention_us: Microseconds
    preamble_us: Microseconds
    acknowledgement_us: Microseconds  # for each beam
    sounding_us: Microseconds  # the mean for an exchange with one beam
    shared_sounding_us: Microseconds | None = None  # and for each of several beams, if that differs
    longest_frame_us: Microseconds  # with its preamble
    aggregate_bytes: Count = Field(ge=1, le=10**12)  # the most payload for one beam
    payload_share: Number = Field(1.0, ge=0.01, le=1)  # of the bits, after headers and padding

    @model_validator(mode="after")
    def _has_room_for_data(self) -> Self:
        if self.longest_frame_us <= self.preamble_us:
            raise ValueError("longest_frame_us must be longer than preamble_us")
        return self


class Rate(Section):
    mcs: McsNumber
    phy_mbps: Number = Field(gt=0, le=1e9)  # of all the streams together
    sinr_db: Decibels


class AirInterface(Section):
    """A standard at one width in one region: all that the evaluator and the solvers need of it."""

    name: Name
    streams: Streams
    users_at_once: UsersAtOnce
    eirp_dbm: Annotated[Number, Field(ge=-300, le=120)]
    rates: tuple[Rate, ...] = Field(min_length=1, max_length=_MOST_ROWS)
    exchange: Exchange

    @field_validator("rates")
    @classmethod
    def _useful_ones(cls, rates: tuple[Rate, ...]) -> tuple[Rate, ...]:
        """In ascending order, without any that a faster one makes needless."""
        kept: list[Rate] = []
        for rate in sorted(rates, key=lambda rate: (-rate.phy_mbps, rate.sinr_db)):
            if not kept or rate.sinr_db < kept[-1].sinr_db:
                kept.append(rate)
        return tuple(reversed(kept))

    @property
    def eirp_w(self) -> float:
        return 10 ** (self.eirp_dbm / 10) / 1e3


class Standard(Section):
    name: Name
    carrier_ghz: Gigahertz
    band_ghz: tuple[Gigahertz, Gigahertz] | None = None  # the carriers that it can have
    bandwidth_mhz: Megahertz
    power_dbm: Decibels
    noise_figure_db: Number = Field(10.0, ge=0, le=100)
    carrier_sense_dbm: Decibels  # at the narrowest width
    panel_side: Count = Field(64, ge=1, le=math.isqrt(limits.MAX_ELEMENTS))  # a panel's default rows and columns
    streams: Streams
    users_at_once: UsersAtOnce
    widths: tuple[Width, ...] = Field(min_length=1, max_length=_MOST_ROWS)
    mcs: tuple[Mcs, ...] = Field(min_length=1, max_length=_MOST_ROWS)
    exchange: Exchange
    regions: dict[RegionName, Region] = Field(min_length=1)

    def __hash__(self) -> int:
        return hash((self.name, self.widths, self.mcs, self.exchange))

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        widths = [width.mhz for width in self.widths]
        if any(narrower >= wider for narrower, wider in pairwise(widths)):
            raise ValueError("widths: must be listed from the narrowest to the widest, each once")
        if self.bandwidth_mhz not in widths:
            raise ValueError(f"bandwidth_mhz: {self.bandwidth_mhz:g} is not among the widths")
        if not self.has_carrier(self.carrier_ghz):
            raise ValueError(f"carrier_ghz: {self.carrier_ghz:g} is outside band_ghz")
        if len({mcs.number for mcs in self.mcs}) < len(self.mcs):
            raise ValueError("mcs: a number is listed twice")
        for name, region in self.regions.items():
            if len(region.channels) != len(widths):
                raise ValueError(f"regions.{name}.channels: should have a count for each of the {len(widths)} widths")
        return self

    def has_carrier(self, carrier_ghz: float) -> bool:
        return self.band_ghz is None or self.band_ghz[0] <= carrier_ghz <= self.band_ghz[1]

    def channel_counts(self, region: RegionName) -> dict[float, int]:
        """How many channels the region has, at each width at which it has any."""
        counts = zip(self.widths, self.regions[region].channels, strict=True)
        return {width.mhz: count for width, count in counts if count}

    def carrier_sense_w(self, bandwidth_mhz: float) -> float:
        """Over the whole channel, of which a station listens to a part as wide as the narrowest."""
        return 10 ** (self.carrier_sense_dbm / 10) / 1e3 * bandwidth_mhz / self.widths[0].mhz

    def air_interface(self, bandwidth_mhz: float, region: RegionName) -> AirInterface:
        [width] = [width for width in self.widths if width.mhz == bandwidth_mhz]
        msymbols_per_s = self.streams * width.msymbols_per_s
        return AirInterface(
            name=self.name,
            streams=self.streams,
            users_at_once=self.users_at_once,
            eirp_dbm=self.regions[region].limit_dbm(bandwidth_mhz),
            rates=tuple(
                Rate(mcs=mcs.number, phy_mbps=mcs.bits * msymbols_per_s, sinr_db=mcs.sinr_db) for mcs in self.mcs
            ),
            exchange=self.exchange,
        )
