"""Dividing users into groups that are served at once, on the rates and exchanges that each group would have."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from beamroom.common import progress
from beamroom.model.air import Air, Exchanges
from beamroom.model.problem import Problem
from beamroom.solvers.standards.beams import group_phy_mbps, zero_forcing

_SAMPLED_SUBBANDS = 2
_MOST_TRIED = 24  # partners at each step: those who are nearest to the lead in the time that they need


class Style(NamedTuple):
    """A way to judge a group, and to divide its power."""

    pace: Callable[[np.ndarray], np.ndarray]  # from the time for data (C, S) that each member needs, that of the group
    levelling: float  # as in `zero_forcing`


def _by_the_slowest(data_s: np.ndarray) -> np.ndarray:
    """Every member must get what they need."""
    return data_s.max(1)


def _by_the_mean(data_s: np.ndarray) -> np.ndarray:
    """What one member gets beyond their need makes up for what another lacks."""
    return data_s.shape[1] / (1 / data_s).sum(1)


STYLES = Style(_by_the_slowest, 0.8), Style(_by_the_mean, 0.0)


class Grouping:
    """The users who can be reached, and the bits that each would get if all were served alone at one bitrate."""

    def __init__(self, problem: Problem, users: np.ndarray, channels: np.ndarray, phy_mbps: np.ndarray) -> None:
        """channels: (B, N, Nt), with the panels aimed at each user. phy_mbps: (N,), alone."""
        self.problem = problem
        self.air = Air(problem)
        self.users = users
        stride = max(problem.subbands // _SAMPLED_SUBBANDS, 1)
        self.channels = channels[stride // 2 :: stride]
        megabits = problem.requests.sum(1) * problem.tile_s / self.air.standard.exchange.payload_share  # for 1 Mbps
        exchanges = self.air.exchanges(phy_mbps[:, None])
        each_s = megabits / (phy_mbps + 1e-30)
        spare_s = problem.window_s - exchanges.overhead_s[users].sum() / 2
        bitrate = np.clip(spare_s / (each_s / exchanges.efficiency)[users].sum(), *problem.bitrates_mbps[[0, -1]])
        self.megabits = bitrate * megabits
        self.alone_s = self._turn_s(exchanges, bitrate * each_s)

    def _turn_s(self, exchanges: Exchanges, data_s: np.ndarray) -> np.ndarray:
        """With at least one exchange, but otherwise not in whole ones, since the bitrates are not yet chosen."""
        return self.problem.turn_gap_s + data_s + exchanges.overhead_s * np.maximum(data_s / exchanges.data_s, 1)

    def _savings_s(self, members: np.ndarray, style: Style) -> np.ndarray:
        """(C,) the time that each group of `members` (C, S) saves, or -inf if any of them would have no MCS."""
        channels = self.channels[:, members].swapaxes(0, 1)
        phy_mbps = group_phy_mbps(self.air, channels, zero_forcing(self.problem, channels, style.levelling))
        turn_s = self._turn_s(self.air.exchanges(phy_mbps), style.pace(self.megabits[members] / (phy_mbps + 1e-30)))
        return np.where(phy_mbps.all(1), self.alone_s[members].sum(1) - turn_s, -np.inf)

    def groups(self, style: Style, most: int, least: int = 1) -> list[list[int]]:
        """Each group starts with the quickest user left, and takes whoever saves most time, for as long as any does.

        least: the size up to which it grows even at a loss, where there are too few turns.
        """
        left = self.users[self.alone_s[self.users].argsort(kind="stable")].tolist()
        groups = []
        while left:
            progress.checkpoint()
            group = [left.pop(0)]
            saved_s = 0.0
            while left and len(group) < most:
                savings_s = self._savings_s(np.array([[*group, user] for user in left[:_MOST_TRIED]]), style)
                best = int(savings_s.argmax())
                if savings_s[best] <= (saved_s if len(group) >= least else -np.inf):
                    break
                saved_s = savings_s[best]
                group.append(left.pop(best))
            groups.append(sorted(group))
        return sorted(groups)
