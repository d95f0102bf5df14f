"""What a solver declares about itself. Everything else asks these fields, and never a solver's name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from beamroom.model.schemes import Scheme
from beamroom.solvers.relaxation import FINISHING
from beamroom.solvers.scheduling import SHARING


@dataclass(frozen=True)
class Solver:
    """A solver of plain problems. `noum`, fixed phases and margins reach it as changes of problem, and it is
    lifted to turns and sub-bands unless it has a `schedule`.

    `load` is the MODULE:FUNCTION that takes the `Settings` and returns `solve(problem, settings) -> Solution`. It is
    text so that declaring a solver imports none of its libraries.
    """

    name: str
    load: str
    # MODULE:FUNCTION, a `solve` of its own for all that the paper's problem lacks: turns, sub-bands, the rate cap,
    # fairness, tdma and multicast.
    schedule: str | None = None

    # What it supports.
    schemes: tuple[Scheme, ...] = ("rs", "noum", "unicast")
    objectives: tuple[str, ...] | None = None  # None is any, since it works from an objective's weights and value
    runs_on_cuda: bool = False
    most_elements: int | None = None  # whose phases it can optimise
    knows_phase_bits: bool = False  # if not, its phases are rounded, and the rest is solved again
    trained_on: Mapping[str, range] = field(default_factory=dict)  # of users, antennas and elements

    # How it runs.
    compiled_parts: tuple[str, ...] = (FINISHING, SHARING)
    yields_rounds: bool = False  # `solve` is a generator, as in `relaxation.search`, and so runs on many threads
    is_quick: bool = True  # sure to answer in a moment, so that a drag can wait for it
    runs_apart: bool = False  # in a process of its own, since its steps are too long to wait for when cancelling
    step: str | None = None  # what an entry of `Solution.progress` is, if it records any
    # It also tries the next narrower scheme, unless this share of its bits is beyond that one. See `nesting`.
    clear_lead: Mapping[Scheme, float] = field(default_factory=dict)

    # Where it comes from.
    file: Path | None = None  # the user's code or weights
    is_own_code: bool = False  # it may read anything, so its results are never reused
    is_stored: bool = False  # only the name of one that a file's results came from
