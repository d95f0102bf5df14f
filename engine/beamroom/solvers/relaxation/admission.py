"""Outage: finding the most users who can all have the lowest bitrate."""

from functools import cache
from typing import NamedTuple

import numpy as np

from beamroom.common import progress
from beamroom.solvers.relaxation.descent import Descent, Stage
from beamroom.solvers.relaxation.duality import largest_private_set, private_beams
from beamroom.solvers.relaxation.rounding import quantise_phases
from beamroom.solvers.relaxation.slot import Plan, Scaled, Slot
from beamroom.solvers.relaxation.starts import begin

_REACH = Stage(25, 2.0, 10.0)
_DEAR_STEP = 100  # the `step_work` of about 20 users
_OUT_OF_REACH = 0.18  # a shortfall that is too large to close; each further round allows less


class Attempt(NamedTuple):
    descent: Descent
    plan: Plan | None


def _private_plan(slot: Slot, phases: np.ndarray) -> Plan | None:
    """A plan from the exact test, which also finds what a descent misses at the edge of feasibility."""
    channel = slot.channel(phases)
    feasible, beams = private_beams(channel, slot.scaled.lowest_sinr[slot.users])
    if not feasible:
        return None
    beams = np.column_stack((np.zeros(len(beams)), beams))
    lowest = np.full(slot.model.tiles.shape, slot.scaled.ladder[0])
    return slot.settle(phases, channel, beams, np.zeros(lowest.shape[1]), lowest)


def reach(slot: Slot, common: bool, starts: int = 1) -> Attempt:
    """Aim at the lowest bitrate for everyone in `slot`, and at nothing else. A near miss gets all the `starts`."""
    nearest = None
    for number in range(starts):
        # Where only one start can be afforded, the one that gives everyone a private beam serves far more users.
        descent = begin(slot, common, 1 if common and starts == 1 else number)
        descent.free = np.zeros_like(descent.free)
        for round_ in range(14):
            shortfall = descent.climb(_REACH).shortfall.max()
            if shortfall == 0 or (round_ and shortfall > _OUT_OF_REACH * 0.8 ** (round_ - 1)):
                break
        quantise_phases(descent, _REACH.steps)
        if plan := descent.settle() or _private_plan(slot, descent.phases):
            return Attempt(descent, plan)
        if nearest is None or descent.shortfall.sum() < nearest.shortfall.sum():
            nearest = descent
        if number and nearest.shortfall.max() > 2 * _OUT_OF_REACH:
            break
    assert nearest is not None
    return Attempt(nearest, None)


def admit(scaled: Scaled, common: bool, at_least: int, patience: int) -> Attempt | None:
    """Drop the costliest users until the rest fit, and then try to readmit them. None if nobody can be served.

    Also None if everyone is required by `at_least`, and they do not fit.
    `patience` sets how many starts and how many failed readmissions are worth their time.
    """

    def attempt(users: np.ndarray) -> Attempt:
        return attempt_once(tuple(sorted(users.tolist())))

    @cache
    def attempt_once(users: tuple[int, ...]) -> Attempt:
        progress.checkpoint()
        slot = Slot(scaled, np.array(users))
        # Private beams have an exact test, and the starts of a common stream are rationed by their cost.
        least = 2 if slot.step_work < _DEAR_STEP * patience else 1
        return reach(slot, common, max(min(4 * patience, int(70 * patience / slot.step_work)), least) if common else 1)

    users = scaled.hopeful
    dropped: list[int] = []
    first = found = attempt(users)
    if not found.plan and at_least == len(users):
        return None
    while not found.plan:
        descent = found.descent
        costliest = np.argsort(-descent.mean(descent.price) * descent.slot.tile_count, kind="stable")
        count = max(int(descent.shortfall.sum() / 2), 1)
        dropped += users[costliest[:count]].tolist()
        users = np.delete(users, costliest[:count])
        if not len(users):
            break
        found = attempt(users)
    if not dropped:
        return found

    failures = 0
    hurried = patience == 1 and first.descent.slot.step_work > _DEAR_STEP
    for user in reversed(dropped if len(dropped) > 1 and not hurried else []):
        wider = attempt(np.append(users, user))
        if wider.plan:
            found = wider
            users = np.append(users, user)
        elif (failures := failures + 1) > max(patience, 50 * patience / wider.descent.slot.step_work):
            break

    # Greedy dropping can miss a larger set. With the phases held, private beams allow an exact search.
    phases = found.descent.phases
    everyone = first.descent.slot
    larger = largest_private_set(
        everyone.channel(phases), scaled.lowest_sinr[everyone.users], len(users), 150 * patience
    )
    if larger is not None:
        wider = attempt(everyone.users[larger])
        if plan := wider.plan or _private_plan(wider.descent.slot, phases):
            found = Attempt(wider.descent, plan)
    return found if found.plan else None


def favourites(feasible: Descent) -> list[np.ndarray]:
    """Masks of the users who might best be given the surplus, the likeliest first.

    A private stream at SINR s takes s / (1 + s) of an antenna, and so a favoured one takes a whole antenna. Those with
    most tiles already take nearly that. An IRS can then fold the others into the dimensions that are left.
    """
    slot = feasible.slot
    users, antennas = slot.model.direct.shape
    sinr = slot.scaled.lowest_sinr[slot.users]
    by_need = np.lexsort((-np.linalg.norm(feasible.channel, axis=1), -sinr))
    fitting = int(((sinr / (1 + sinr)).sum() + np.cumsum(1 / (1 + sinr[by_need])) < antennas).sum())
    counts = sorted(range(1, users), key=lambda count: abs(count - fitting + 0.1))
    place = np.argsort(by_need)
    masks = [place < count for count in counts[:3]]
    masks.insert(1, np.ones(users, bool))
    random = np.random.default_rng(0)
    masks += [random.permutation(users) < count for _ in range(12) for count in counts[:3]]
    return list({mask.tobytes(): mask for mask in masks}.values())
