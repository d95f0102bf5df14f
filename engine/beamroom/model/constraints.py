"""The constraints of (16), by name, for a solution that came from outside."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from beamroom.common.errors import InputError
from beamroom.model import rates
from beamroom.model.air import eirp
from beamroom.model.network import Network
from beamroom.model.problem import Problem, Solution, as_solved, nearest_steps
from beamroom.model.schedule import Schedule, common_bits, schedule_of
from beamroom.model.schemes import SCHEMES
from beamroom.model.streams import TOLERANCE, planned_streams
from beamroom.model.validation import numeric

_TYPES = {"beams": complex, "served": bool, "listens": bool, "beam_user": int}
_ONLY_UNDER_NOUM = ("common_split", "common_parts")
_OVER_ONE = 1 + TOLERANCE
_ON_A_STEP_RAD = 1e-5  # allows for phases stored in single precision


class Violation(NamedTuple):
    constraint: str
    detail: str  # the first case; turns, users, tiles and elements count from 0, as in the arrays

    def __str__(self) -> str:
        return f"{self.constraint}: {self.detail}"


def solution_shapes(problem: Problem, turns: int | None = None, streams: int = 0) -> dict[str, tuple[int, ...]]:
    """The shapes of a solution of one turn, or else of `turns` turns with `streams` private beams in each."""
    users, tiles = problem.requests.shape
    subbands = problem.direct.shape[:-2]
    shapes = {"served": (users,), "private_share": (users, tiles), "bitrate_mbps": (users, tiles)}
    if turns is None:
        return shapes | {
            "beams": (*subbands, problem.antennas, users + 1),
            "phases": (problem.elements,),
            "common_share": (tiles,),
            "common_split": (users, tiles),
        }
    return shapes | {
        "beams": (turns, *subbands, problem.antennas, streams + 1),
        "phases": (turns, problem.elements),
        "common_share": (turns, tiles),
        "turn_share": (turns,),
        "beam_user": (turns, streams),
        "listens": (turns, users),
        "common_parts": (turns, users),
    }


def _typed(name: str, value: object, shape: tuple[int, ...]) -> np.ndarray:
    if value is None:
        raise InputError(f"{name}: is missing")
    array = numeric(name, value, "biufc" if name == "beams" else "biuf")
    if array.shape != shape:
        raise InputError(f"{name}: has the shape {array.shape}, and should have {shape}")
    if name == "beam_user" and (array % 1).any():
        raise InputError("beam_user: should hold whole numbers")
    return array.astype(_TYPES.get(name, float))


def solution_array(problem: Problem, name: str, value: object) -> np.ndarray:
    """One of a single turn's arrays in its proper type, or an InputError that names the fault."""
    return _typed(name, value, solution_shapes(problem)[name])


def well_formed(problem: Problem, solution: Solution) -> Solution:
    """The solution with its arrays in their proper types, or an InputError that names the fault."""
    if solution.turn_share is None:
        shapes = solution_shapes(problem)
    else:
        streams = np.atleast_1d(np.asarray(solution.beam_user)).shape[-1]
        shapes = solution_shapes(problem, np.size(solution.turn_share), streams)
    arrays: dict = dict.fromkeys(_ONLY_UNDER_NOUM)
    for name, shape in shapes.items():
        value = getattr(solution, name)
        if value is not None or name not in _ONLY_UNDER_NOUM:
            arrays[name] = _typed(name, value, shape)
    return replace(solution, **arrays)


class _Check(NamedTuple):
    constraint: str
    failing: np.ndarray  # where it fails
    words: str  # for one failure, which is given its indices and then its values
    values: tuple[np.ndarray, ...]
    is_by_turn: bool = False  # whether the first axis counts turns, which the words leave out


def _network_checks(network: Network, schedule: Schedule, station: np.ndarray) -> Iterator[_Check]:
    is_sent = schedule.has_beam | schedule.has_common
    strangers = is_sent & ((network.user_station != station[:, None]) | network.in_handover)
    yield _Check("a turn is for one station's users", strangers, "user {} is not one", (), True)


def _turn_checks(problem: Problem, schedule: Schedule) -> Iterator[_Check]:
    if network := problem.network:
        station = network.turn_stations(schedule.takes_part)
        airtime, power_w, whose = network.airtime, network.power_w[station], "at station {}, "
        yield from _network_checks(network, schedule, station)
    else:
        station = np.zeros(len(schedule.share), int)
        airtime, power_w, whose = np.ones(1), np.full(len(station), problem.power_w), ""
    shape = airtime.shape if network else ()  # a lone station goes unnamed
    turns = np.bincount(station, minlength=len(airtime)).reshape(shape)
    words = f"{whose}it has {{}}, of {problem.turns} allowed"
    yield _Check("no more turns than allowed", turns > problem.turns, words, (turns,))
    yield _Check("turn shares are not negative", schedule.share < 0, "it has {:g}", (schedule.share,), True)
    shares = np.bincount(station, schedule.share, len(airtime)).reshape(shape)
    taken = shares + np.maximum(turns - 1, 0) * problem.gap_share
    words = whose + "with their gaps they take {:.7g} of it"
    yield _Check("the turns fit the window", taken > airtime.reshape(shape) * _OVER_ONE, words, (taken,))
    owner = schedule.beam_user
    yield _Check("a private beam is a user's", owner >= problem.users, "beam {} is for user {}", (owner,), True)
    beams = schedule.owns.sum(2)
    yield _Check("a user has one private beam in a turn", beams > 1, "user {} has {}", (beams,), True)
    watts = schedule.beam_power_w.sum(1)
    yield _Check(
        "C2 transmit power", watts > power_w * _OVER_ONE, "{:.7g} W, of {:g} W allowed", (watts, power_w), True
    )
    if standard := problem.standard:
        count = schedule.has_beam.sum(1)
        words = f"it has {{}} private beams, of {standard.users_at_once} allowed"
        yield _Check("no more users at once than allowed", count > standard.users_at_once, words, (count,), True)
        watts = eirp(schedule.beams, network.antennas[station] if network else problem.antennas)
        words = f"{{:.7g}} W, of {standard.eirp_w:g} W allowed"
        yield _Check("EIRP within the region's limit", watts > standard.eirp_w * _OVER_ONE, words, (watts,), True)


def _share_checks(common: np.ndarray, private: np.ndarray) -> Iterator[_Check]:
    sums = common.sum(1)
    yield _Check("C4 common shares sum to at most 1", sums > _OVER_ONE, "they sum to {:.7g}", (sums,), True)
    yield _Check("C5 common shares are not negative", common < -TOLERANCE, "tile {} has {:g}", (common,), True)
    sums = private.sum(1)
    yield _Check("C6 private shares sum to at most 1", sums > _OVER_ONE, "user {}'s sum to {:.7g}", (sums,))
    yield _Check("C7 private shares are not negative", private < -TOLERANCE, "user {}, tile {} has {:g}", (private,))


def _phase_checks(problem: Problem, phases: np.ndarray) -> Iterator[_Check]:
    words = "element {} has {:g} rad"
    outside = (phases < 0) | (phases > 2 * np.pi + TOLERANCE)
    yield _Check("C9 phases in [0, 2 pi)", outside, words, (phases,), True)
    error = np.abs(np.exp(1j * phases) - np.exp(1j * nearest_steps(phases, problem.phase_bits)))
    yield _Check("C9 phases on the panel's steps", error > _ON_A_STEP_RAD, words, (phases,), True)


def _noum_checks(problem: Problem, solution: Solution, schedule: Schedule, due: np.ndarray) -> Iterator[_Check]:
    constraint = "noum's parts are not negative"
    multicast = schedule.common_share
    parts_name = "common_split" if solution.turn_share is None else "common_parts"
    if (parts := schedule.common_parts) is not None:
        yield _Check(constraint, parts < -TOLERANCE, "user {} has {:g}", (parts,), True)
        multicast = multicast - parts @ solution.private_share
    elif (split := solution.common_split) is not None:
        yield _Check(constraint, split < -TOLERANCE, "user {}, tile {} has {:g}", (split,))
        multicast = multicast - split.sum(0)
    for_all = due[due.any(1)].all(0)
    if network := problem.network:  # all of that station's users
        by_station = [due[due.any(1) & (network.user_station == each)].all(0) for each in range(network.stations)]
        for_all = np.array(by_station)[network.turn_stations(schedule.takes_part)]
    wrong = (multicast < -TOLERANCE) | ((multicast > TOLERANCE) & ~for_all)
    words = f"tile {{}} has {{:g}} outside {parts_name}"
    yield _Check("noum shares only tiles that all request", wrong, words, (multicast,), True)


def _scheme_checks(
    problem: Problem, solution: Solution, schedule: Schedule, private_rate: np.ndarray, due: np.ndarray
) -> Iterator[_Check]:
    scheme = SCHEMES[solution.scheme]
    common = schedule.common_share
    if not scheme.has_common:
        words = "tile {} has a share of {:g}"
        yield _Check(f"{scheme.name} has no common stream", common != 0, words, (common,), True)
    if scheme.most_private is not None:
        count = np.count_nonzero(private_rate, axis=1)
        limit = "one stream in a turn" if scheme.most_private else "no private stream"
        yield _Check(f"{scheme.name} has {limit}", count > scheme.most_private, "it has {}", (count,), True)
    if scheme.shares_only_with_all:
        yield from _noum_checks(problem, solution, schedule, due)


def _checks(problem: Problem, solution: Solution) -> Iterator[_Check]:
    due = problem.requests & solution.served[:, None]
    schedule = schedule_of(solution, problem.requests)
    bitrate = solution.bitrate_mbps
    off_ladder = due.copy()
    off_ladder[due] = ~np.isclose(bitrate[due, None], problem.bitrates_mbps, TOLERANCE, 0).any(-1)
    words = "user {}, tile {} has {:g} Mbps"
    yield _Check("C1 bitrate on the ladder", off_ladder, words, (bitrate,))
    yield _Check("C1 no bitrate where none is due", ~due & (bitrate != 0), words, (bitrate,))
    yield from _turn_checks(problem, schedule)
    yield from _share_checks(schedule.common_share, solution.private_share)

    link = planned_streams(problem, solution, schedule)
    private_bits = (schedule.share @ link.private_rate)[:, None] * solution.private_share
    supply = problem.mbps_per_bit * (common_bits(solution, schedule, link.common_received) + private_bits)
    late = due & ~(supply >= bitrate * (1 - TOLERANCE))
    words = "user {}, tile {} gets {:.7g} of {:g} Mbps"
    yield _Check("C8 every tile arrives in the window", late, words, (supply, bitrate))
    yield from _phase_checks(problem, schedule.phases)
    yield from _scheme_checks(problem, solution, schedule, link.private_rate, due)

    utility = rates.utility(np, bitrate, due.astype(float), problem.kappa)[0].sum()
    is_true = np.isnan(solution.utility) or np.isclose(solution.utility, utility, TOLERANCE, TOLERANCE)
    words = f"it is {solution.utility:g}, and the bitrates give {{:g}}"
    yield _Check("stated utility", np.array(not is_true), words, (utility,))


def violations(problem: Problem, solution: Solution) -> list[Violation]:
    """The constraints that a solution breaks, each with its first case.

    C3 holds by definition: the common rate is taken as the least that any listener decodes.
    """
    found = []
    for check in _checks(as_solved(problem, solution), well_formed(problem, solution)):
        if count := np.count_nonzero(check.failing):
            first = np.unravel_index(np.argmax(check.failing), np.shape(check.failing))
            indices = first[1:] if check.is_by_turn else first
            detail = check.words.format(*indices, *(value[first] for value in check.values))
            if check.is_by_turn and solution.turn_share is not None:
                detail = f"in turn {np.flatnonzero(solution.turn_share)[first[0]]}, {detail}"
            if count > 1:
                detail += f" (and {count - 1:,} more)"
            found.append(Violation(check.constraint, detail))
    return found
