"""A solution's turns as files hold them: padded to the most turns K, and the most private beams S, of any slot."""

from typing import Any

import numpy as np

from beamroom.common.errors import InputError
from beamroom.io.layout import BY_TURN
from beamroom.model.problem import Solution
from beamroom.model.schedule import schedule_of
from beamroom.scenario import limits

NOBODY = -1  # in `beam_user`


def padding_of(name: str) -> int:
    """What an array holds for a turn or a beam that is not used."""
    return NOBODY if name.endswith("beam_user") else 0


def turn_counts(shares: int, owners: int) -> tuple[int, int]:
    """K and S, from how many numbers `turn_share` and `beam_user` hold for one slot."""
    if not 1 <= shares <= (most := limits.MAX_TURNS * limits.MAX_STATIONS):
        raise InputError(f"turn_share: each slot should have 1 to {most:,} turns, not {shares:,}")
    if (streams := owners // shares) > limits.MAX_USERS:
        raise InputError(f"beam_user: {streams:,} private beams in a turn, and the limit is {limits.MAX_USERS}")
    return shares, streams


def _length_in_use(is_used: np.ndarray) -> int:
    """Up to the last entry that is used, and at least 1."""
    return int(np.flatnonzero(is_used).max(initial=0)) + 1


def unpadded(arrays: dict[str, Any]) -> dict[str, Any]:
    """One slot's arrays without the unused turns and beams at their ends. They are copies, which frees the padding."""
    if arrays.get("turn_share") is None:
        return arrays
    turns = _length_in_use(arrays["turn_share"])
    kept = {name: arrays[name][:turns] for name in BY_TURN if arrays.get(name) is not None}
    beams, owners = kept["beams"], kept["beam_user"]
    has_power = beams[..., 1:].any(tuple(range(beams.ndim - 1)))
    streams = _length_in_use(has_power | (owners != NOBODY).any(0))
    kept |= {"beams": beams[..., : streams + 1], "beam_user": owners[:, :streams]}
    return arrays | {name: array.copy() for name, array in kept.items()}


def turn_arrays(solution: Solution, requests: np.ndarray, has_subbands: bool) -> dict[str, np.ndarray]:
    """The arrays of the turns that are used, in types that are the same for every slot."""
    assert solution.common_split is None, "with turns, noum's parts belong in common_parts"
    schedule = schedule_of(solution, requests)
    arrays = {
        "turn_share": schedule.share.astype(float),
        "beams": (schedule.beams if has_subbands else schedule.beams[:, 0]).astype(complex),
        "beam_user": schedule.beam_user.astype(np.int32),
        "listens": schedule.listens.astype(bool),
        "phases": schedule.phases.astype(float),
        "common_share": schedule.common_share.astype(float),
    }
    if solution.scheme == "noum":
        parts = schedule.common_parts
        arrays["common_parts"] = np.zeros(schedule.listens.shape) if parts is None else parts.astype(float)
    if not len(schedule.share):  # nobody is served, but a file has at least one turn
        arrays = {name: np.full((1, *array.shape[1:]), padding_of(name), array.dtype) for name, array in arrays.items()}
    return unpadded(arrays)
