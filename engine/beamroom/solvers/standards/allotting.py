"""Sharing the window among turns that have no user in common, and no common stream.

A turn's worth then depends on its own length alone, and rises in steps as its members reach further bitrates. So the
choice is a multiple-choice knapsack, in which each item costs its true time: in whole exchanges, at its MCS.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from beamroom.model.air import Air, Exchanges
from beamroom.model.objectives import Objective
from beamroom.model.problem import Problem
from beamroom.solvers.scheduling.knapsack import best_items
from beamroom.solvers.scheduling.menus import alpha_fair_gain, highest_level

_MOST_MIXES = 24  # of two neighbouring rungs, in one user's menu
_ENOUGH = 1 + 1e-10  # times what a bitrate needs, against rounding
_TOO_LONG = 1e6  # windows: the cost of an item that only pads a menu


@lru_cache(maxsize=256)
def _user_menu(tiles: int, ladder: tuple[float, ...], kappa: float) -> tuple[np.ndarray, np.ndarray]:
    """The totals in Mbps at which a user's utility rises, and that utility."""
    rungs = np.array(ladder)[:, None]
    step = np.diff(rungs, axis=0, append=rungs[-1:])
    raised = np.arange(0, tiles, -(-tiles // _MOST_MIXES))
    total = tiles * rungs + raised * step
    utility = (total - kappa * raised / tiles * (1 - raised / tiles) * step**2).ravel()
    rises = np.diff(np.maximum.accumulate(utility), prepend=-np.inf) > 0
    return total.ravel()[rises], utility[rises]


class _Menus(NamedTuple):
    """(K, M) for each turn's M lengths, of which the first is to leave it out."""

    share: np.ndarray  # of the window, without the gap
    served: np.ndarray  # how many users
    gain: np.ndarray
    lowest_quality: np.ndarray  # of those served


def _turn_menu(
    problem: Problem, objective: Objective, tiles: np.ndarray, mbps_per_s: np.ndarray, exchanges: Exchanges
) -> np.ndarray:
    """(4, M), as in `_Menus`. mbps_per_s: (S,), the bitrate that a second of data brings each member."""
    ladder = tuple(problem.bitrates_mbps[: None if objective.rewards_bitrate else 1].tolist())
    menus = [_user_menu(count, ladder, float(problem.kappa)) for count in tiles.tolist()]
    steps_s = [total * _ENOUGH / rate for (total, _), rate in zip(menus, mbps_per_s, strict=True)]
    data_s = np.unique(np.concatenate([[0.0], *steps_s]))
    share = exchanges.turn_time_s(data_s) / problem.window_s
    data_s, share = data_s[share <= 1], share[share <= 1]
    reached = np.array([np.searchsorted(each, data_s, side="right") for each in steps_s])  # (S, M)
    is_served = reached > 0
    utility = np.array([menu[1][each - 1] for menu, each in zip(menus, reached, strict=True)])
    quality = utility / tiles[:, None]
    gain = objective.utility_weight * alpha_fair_gain(utility, quality, objective.fairness)
    gain += objective.rate_weight * mbps_per_s[:, None] * data_s
    lowest = quality.min(0, where=is_served, initial=np.inf)
    return np.array([share, is_served.sum(0), gain.sum(0, where=is_served), lowest])


def _padded(menus: list[np.ndarray]) -> _Menus:
    table = np.zeros((len(_Menus._fields), len(menus), max(menu.shape[1] for menu in menus)))
    table[0] = _TOO_LONG
    for k, menu in enumerate(menus):
        table[:, k, : menu.shape[1]] = menu
    return _Menus(*table)


def _admitted(menus: _Menus, cost: np.ndarray, budget: float, most_turns: int) -> np.ndarray:
    """(K,) how many users each turn serves, for the most in all."""
    most = menus.served.max(1, keepdims=True)
    best_first = np.lexsort((np.where(menus.served == most, cost, np.inf).min(1), -most[:, 0]))
    is_first = np.diff(menus.served, axis=1, prepend=-1) > 0  # the shortest to serve that many
    is_first[best_first[most_turns:], 1:] = False
    item = best_items(np.where(is_first, menus.served, -np.inf), cost, budget)
    return menus.served[np.arange(len(item)), item]


def _with_the_rest(
    share: np.ndarray, rest: float, exchanges: Exchanges, rate: np.ndarray, window_s: float
) -> np.ndarray:
    """For sum-rate: the shares, with the rest of the window given to the turn that sends most in it."""
    more_s = exchanges.data_time_s((share + rest) * window_s) - exchanges.data_time_s(share * window_s)
    return share + rest * (np.arange(len(share)) == np.where(share > 0, more_s * rate, -1).argmax())


def allotted(problem: Problem, objective: Objective, beam_user: np.ndarray, phy_mbps: np.ndarray) -> np.ndarray:
    """(K,) each turn's share of the window, or 0. beam_user, phy_mbps: (K, S), with a rate of 0 for no beam."""
    air = Air(problem)
    exchanges = air.exchanges(phy_mbps)
    mbps_per_s = phy_mbps * air.standard.exchange.payload_share / problem.tile_s
    tiles = problem.requests.sum(1)
    menus = _padded(
        [
            _turn_menu(problem, objective, tiles[users[rate > 0]], rate[rate > 0], Exchanges(*own))
            if rate.any()
            else np.zeros((len(_Menus._fields), 1))
            for users, rate, *own in zip(beam_user, mbps_per_s, *exchanges, strict=True)
        ]
    )
    cost = menus.share + problem.gap_share * (menus.share > 0)
    budget = 1 + problem.gap_share
    served = _admitted(menus, cost, budget, problem.turns)
    is_used = served > 0
    if not is_used.any():
        return served
    is_allowed = (menus.served == served[:, None]) & (menus.share < _TOO_LONG)
    is_allowed[~is_used, 1:] = False
    if objective.fairness == np.inf:
        quality = np.where(is_allowed, menus.lowest_quality, -np.inf)
        is_allowed &= quality >= highest_level(quality[is_used], np.where(is_allowed, cost, np.inf)[is_used], budget)
        is_allowed[~is_used, 0] = True
    item = best_items(np.where(is_allowed, menus.gain, -np.inf), cost, budget)
    share = menus.share[np.arange(len(item)), item]
    room = 1 - (is_used.sum() - 1) * problem.gap_share
    if objective.rate_weight:
        share = _with_the_rest(share, max(room - share.sum(), 0), exchanges, phy_mbps.sum(1), problem.window_s)
    return share * room / share.sum()
