"""A solution's turns in one form, whether it has one or many, on one band or several."""

from typing import NamedTuple

import numpy as np

from beamroom.model.problem import Solution


class Schedule(NamedTuple):
    """The K turns that are used, each with up to S private beams."""

    share: np.ndarray  # (K,), of the window
    beams: np.ndarray  # (K, B, Nt, S+1); column 0 is the common beam
    beam_user: np.ndarray  # (K, S), or -1
    listens: np.ndarray  # (K, N) bool
    phases: np.ndarray  # (K, L)
    common_share: np.ndarray  # (K, I)
    common_parts: np.ndarray | None = None  # (K, N), under noum

    @property
    def owns(self) -> np.ndarray:
        """(K, N, S) bool: whether a private beam is this user's."""
        return self.beam_user[:, None] == np.arange(self.listens.shape[1])[:, None]

    @property
    def takes_part(self) -> np.ndarray:
        """(K, N) bool: who listens, or has a place for a private beam. In a lone turn, that is everyone."""
        return self.listens | self.owns.any(2)

    @property
    def beam_power_w(self) -> np.ndarray:
        """(K, S+1) the power of each beam, as a mean over the sub-bands."""
        return (np.abs(self.beams) ** 2).sum(2).mean(1)

    @property
    def has_beam(self) -> np.ndarray:
        """(K, N) bool: who is sent a private stream."""
        return (self.owns & (self.beam_power_w[:, None, 1:] > 0)).any(2)

    @property
    def has_common(self) -> np.ndarray:
        """(K, N) bool: who is sent a common stream."""
        return self.listens & (self.beam_power_w[:, :1] > 0)

    @property
    def airtime(self) -> np.ndarray:
        """(N,) the share of the window in which each user is sent anything."""
        return self.share @ (self.has_beam | self.has_common)


def schedule_of(solution: Solution, requests: np.ndarray) -> Schedule:
    if solution.turn_share is None:
        beams = solution.beams.reshape(1, -1, *solution.beams.shape[-2:])
        listens = requests.any(1) & solution.served
        everyone = np.arange(len(requests))
        return Schedule(
            np.ones(1), beams, everyone[None], listens[None], solution.phases[None], solution.common_share[None]
        )
    assert solution.beam_user is not None
    assert solution.listens is not None
    used = solution.turn_share != 0
    beams = solution.beams if solution.beams.ndim == 4 else solution.beams[:, None]
    return Schedule(
        share=solution.turn_share[used],
        beams=beams[used],
        beam_user=solution.beam_user[used],
        listens=solution.listens[used],
        phases=solution.phases[used],
        common_share=solution.common_share[used],
        common_parts=None if solution.common_parts is None else solution.common_parts[used],
    )


def common_bits(solution: Solution, schedule: Schedule, received: np.ndarray) -> np.ndarray:
    """(N, I) what the common streams bring each user for each tile, whether they request it or not.

    received: (K, N), the common rate that each user gets in each turn, or 0.
    """
    amounts = received.T * schedule.share
    if schedule.common_parts is not None:
        multicast = schedule.common_share - schedule.common_parts @ solution.private_share
        own = (amounts * schedule.common_parts.T).sum(1, keepdims=True)
        return amounts @ np.maximum(multicast, 0) + own * solution.private_share
    if solution.common_split is not None:
        multicast = solution.common_share - solution.common_split.sum(0)
        return amounts * (np.maximum(multicast, 0) + solution.common_split)
    return amounts @ schedule.common_share
