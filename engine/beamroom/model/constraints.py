"""The constraints of (16), by name, for a solution that came from outside."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from beamroom.common.errors import InputError
from beamroom.model import rates
from beamroom.model.evaluate import TOLERANCE, planned_streams
from beamroom.model.problem import Problem, Solution, as_solved, nearest_steps
from beamroom.model.validation import numeric


class Violation(NamedTuple):
    constraint: str
    detail: str  # the first case; users, tiles and elements count from 0, as in the arrays

    def __str__(self) -> str:
        return f"{self.constraint}: {self.detail}"


def solution_shapes(problem: Problem) -> dict[str, tuple[int, ...]]:
    (users, tiles) = problem.requests.shape
    (elements, antennas) = problem.bs_irs.shape
    shapes = {"beams": (antennas, users + 1), "phases": (elements,), "common_share": (tiles,), "served": (users,)}
    return shapes | dict.fromkeys(("private_share", "bitrate_mbps", "common_split"), (users, tiles))


def solution_array(problem: Problem, name: str, value: object) -> np.ndarray:
    """One of a solution's arrays in its proper type, or an InputError that names the fault."""
    array = numeric(name, value, "biufc" if name == "beams" else "biuf")
    shape = solution_shapes(problem)[name]
    if array.shape != shape:
        raise InputError(f"{name}: has the shape {array.shape}, and should have {shape}")
    return array != 0 if name == "served" else array.astype(complex if name == "beams" else float)


def well_formed(problem: Problem, solution: Solution) -> Solution:
    names = [name for name in solution_shapes(problem) if name != "common_split" or solution.common_split is not None]
    arrays: dict = {name: solution_array(problem, name, getattr(solution, name)) for name in names}
    return replace(solution, **arrays)


def _cases(problem: Problem, solution: Solution) -> Iterator[tuple[str, np.ndarray, str, tuple[np.ndarray, ...]]]:
    """Each constraint, where it fails, and words for a failure: the indices come first, and then the values."""
    s = solution
    over = 1 + TOLERANCE
    due = problem.requests & s.served[:, None]
    v = s.bitrate_mbps
    c = s.common_share
    p = s.private_share
    on_ladder = np.isclose(v[..., None], problem.bitrates_mbps, TOLERANCE, 0).any(-1)
    yield "C1 bitrate on the ladder", due & ~on_ladder, "user {}, tile {} has {:g} Mbps", (v,)
    yield "C1 no bitrate where none is due", ~due & (v != 0), "user {}, tile {} has {:g} Mbps", (v,)
    watts = (np.abs(s.beams) ** 2).sum()
    yield "C2 transmit power", watts > problem.power_w * over, f"{{:.7g}} W, of {problem.power_w:g} W allowed", (watts,)
    yield "C4 common shares sum to at most 1", c.sum() > over, "they sum to {:.7g}", (c.sum(),)
    yield "C5 common shares are not negative", c < -TOLERANCE, "tile {} has {:g}", (c,)
    yield "C6 private shares sum to at most 1", p.sum(1) > over, "user {}'s sum to {:.7g}", (p.sum(1),)
    yield "C7 private shares are not negative", p < -TOLERANCE, "user {}, tile {} has {:g}", (p,)
    link = planned_streams(problem, s)
    supply = problem.mbps_per_bit * (link.common_rate * s.usable_share + link.private_rate[:, None] * p)
    late = due & ~(supply >= v * (1 - TOLERANCE))
    yield "C8 every tile arrives in the window", late, "user {}, tile {} gets {:.7g} of {:g} Mbps", (supply, v)
    outside = (s.phases < 0) | (s.phases > 2 * np.pi + TOLERANCE)
    yield "C9 phases in [0, 2 pi)", outside, "element {} has {:g} rad", (s.phases,)
    between = np.abs(np.exp(1j * s.phases) - np.exp(1j * nearest_steps(s.phases, problem.phase_bits))) > 1e-5
    yield "C9 phases on the panel's steps", between, "element {} has {:g} rad", (s.phases,)
    if s.scheme == "unicast":
        yield "unicast has no common stream", c != 0, "tile {} has a share of {:g}", (c,)
    if s.scheme == "noum":
        split = 0 * p if s.common_split is None else s.common_split
        multicast = c - split.sum(0)
        for_all = due[due.any(1)].all(0)
        yield "noum's parts are not negative", split < -TOLERANCE, "user {}, tile {} has {:g}", (split,)
        wrong = (multicast < -TOLERANCE) | ((multicast > TOLERANCE) & ~for_all)
        yield "noum shares only tiles that all request", wrong, "tile {} has {:g} outside common_split", (multicast,)
    true = rates.utility(np, v, due.astype(float), problem.kappa)[0].sum()
    stated = np.isnan(s.utility) or np.isclose(s.utility, true, TOLERANCE, TOLERANCE)
    yield "stated utility", np.array(not stated), f"it is {s.utility:g}, and the bitrates give {{:g}}", (true,)


def violations(problem: Problem, solution: Solution) -> list[Violation]:
    """C3 holds by definition: the common rate is taken as the least that any served user decodes."""
    found = []
    for name, failing, words, values in _cases(as_solved(problem, solution), well_formed(problem, solution)):
        if count := np.count_nonzero(failing):
            first = np.unravel_index(np.argmax(failing), np.shape(failing))
            detail = words.format(*first, *(value[first] for value in values))
            found.append(Violation(name, detail + f" (and {count - 1:,} more)" * bool(count > 1)))
    return found
