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

_OVER_ONE = 1 + TOLERANCE
_ON_A_STEP_RAD = 1e-5  # allows for phases stored in single precision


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


class _Check(NamedTuple):
    constraint: str
    failing: np.ndarray  # where it fails
    words: str  # for one failure, which is given its indices and then its values
    values: tuple[np.ndarray, ...]


def _share_checks(solution: Solution) -> Iterator[_Check]:
    common, private = solution.common_share, solution.private_share
    common_sum = common.sum()
    private_sums = private.sum(1)
    yield _Check("C4 common shares sum to at most 1", common_sum > _OVER_ONE, "they sum to {:.7g}", (common_sum,))
    yield _Check("C5 common shares are not negative", common < -TOLERANCE, "tile {} has {:g}", (common,))
    too_much = private_sums > _OVER_ONE
    yield _Check("C6 private shares sum to at most 1", too_much, "user {}'s sum to {:.7g}", (private_sums,))
    yield _Check("C7 private shares are not negative", private < -TOLERANCE, "user {}, tile {} has {:g}", (private,))


def _phase_checks(problem: Problem, phases: np.ndarray) -> Iterator[_Check]:
    outside = (phases < 0) | (phases > 2 * np.pi + TOLERANCE)
    yield _Check("C9 phases in [0, 2 pi)", outside, "element {} has {:g} rad", (phases,))
    error = np.abs(np.exp(1j * phases) - np.exp(1j * nearest_steps(phases, problem.phase_bits)))
    yield _Check("C9 phases on the panel's steps", error > _ON_A_STEP_RAD, "element {} has {:g} rad", (phases,))


def _scheme_checks(solution: Solution, due: np.ndarray) -> Iterator[_Check]:
    common = solution.common_share
    if solution.scheme == "unicast":
        yield _Check("unicast has no common stream", common != 0, "tile {} has a share of {:g}", (common,))
    if solution.scheme == "noum":
        split = np.zeros(due.shape) if solution.common_split is None else solution.common_split
        yield _Check("noum's parts are not negative", split < -TOLERANCE, "user {}, tile {} has {:g}", (split,))
        multicast = common - split.sum(0)
        for_all = due[due.any(1)].all(0)
        wrong = (multicast < -TOLERANCE) | ((multicast > TOLERANCE) & ~for_all)
        words = "tile {} has {:g} outside common_split"
        yield _Check("noum shares only tiles that all request", wrong, words, (multicast,))


def _checks(problem: Problem, solution: Solution) -> Iterator[_Check]:
    due = problem.requests & solution.served[:, None]
    bitrate = solution.bitrate_mbps
    on_ladder = np.isclose(bitrate[..., None], problem.bitrates_mbps, TOLERANCE, 0).any(-1)
    words = "user {}, tile {} has {:g} Mbps"
    yield _Check("C1 bitrate on the ladder", due & ~on_ladder, words, (bitrate,))
    yield _Check("C1 no bitrate where none is due", ~due & (bitrate != 0), words, (bitrate,))

    watts = (np.abs(solution.beams) ** 2).sum()
    words = f"{{:.7g}} W, of {problem.power_w:g} W allowed"
    yield _Check("C2 transmit power", watts > problem.power_w * _OVER_ONE, words, (watts,))
    yield from _share_checks(solution)

    link = planned_streams(problem, solution)
    rate = link.common_rate * solution.usable_share + link.private_rate[:, None] * solution.private_share
    supply = problem.mbps_per_bit * rate
    late = due & ~(supply >= bitrate * (1 - TOLERANCE))
    words = "user {}, tile {} gets {:.7g} of {:g} Mbps"
    yield _Check("C8 every tile arrives in the window", late, words, (supply, bitrate))
    yield from _phase_checks(problem, solution.phases)
    yield from _scheme_checks(solution, due)

    utility = rates.utility(np, bitrate, due.astype(float), problem.kappa)[0].sum()
    is_true = np.isnan(solution.utility) or np.isclose(solution.utility, utility, TOLERANCE, TOLERANCE)
    words = f"it is {solution.utility:g}, and the bitrates give {{:g}}"
    yield _Check("stated utility", np.array(not is_true), words, (utility,))


def violations(problem: Problem, solution: Solution) -> list[Violation]:
    """The constraints that a solution breaks, each with its first case.

    C3 holds by definition: the common rate is taken as the least that any served user decodes.
    """
    found = []
    for check in _checks(as_solved(problem, solution), well_formed(problem, solution)):
        if count := np.count_nonzero(check.failing):
            first = np.unravel_index(np.argmax(check.failing), np.shape(check.failing))
            detail = check.words.format(*first, *(value[first] for value in check.values))
            if count > 1:
                detail += f" (and {count - 1:,} more)"
            found.append(Violation(check.constraint, detail))
    return found
