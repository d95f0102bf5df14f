"""What the functions on slots return. Each is a plain dict, which the command of the same name prints as JSON."""

from typing import TypedDict

from beamroom.simulation.summary import SummaryFigures
from beamroom.solvers.settings import Effort, Phases
from beamroom.solvers.solver import Scheme


class SolvedWith(TypedDict):
    solver: str  # without its folder
    scheme: Scheme
    objective: str
    effort: Effort
    device: str  # the one that was used, so never `auto`
    phases: Phases
    standard: str  # the radio's name, or ideal
    what_if: bool  # whether no product of that standard has this scheme


class SolveReport(SummaryFigures, SolvedWith):
    notes: list[str]
    interrupted: bool  # by Ctrl-C, so the figures are of the slots that were finished


class RunReport(SolveReport):
    channel_model: str
    audience: str
    airtime: float


class Violation(TypedDict):
    constraint: str
    first: str  # where and how it is first broken
    slots: list[int]


class ScoreReport(SummaryFigures):
    feasible: bool
    violations: list[Violation]
    scheme: str
    notes: list[str]


class LinkReport(TypedDict):
    """One user's link budget, from one antenna. None stands where there is no path."""

    position_m: list[float]
    gaze_deg: list[float]
    direct_db: float | None
    walls_db: float | None
    irs_db: float | None
    shadow_db: float | None
    head_db: float | None
    irs_gain_db: float | None
    snr_db: float | None
    station: int  # from 0; the gains are from this one
    channel: int
    airtime: float  # that station's part of the window
    in_handover: bool
    interference_db: float  # by how much other stations raise the noise, which `snr_db` counts
    mcs: int | None  # under a standard; -1 if nothing is sent to them
    phy_mbps: float | None
    throughput_mbps: float
    limit: str  # what limits the link, in words
    irs: str  # what the IRS does for it, in words
