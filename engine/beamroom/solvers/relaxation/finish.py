"""The one finishing step: any solver's beams and common shares become a feasible solution, in float64."""

import time
from dataclasses import replace

import numpy as np

from beamroom.model import rates
from beamroom.model.channel import effective_channel
from beamroom.model.objectives import Figures, Objective
from beamroom.model.problem import Problem, Solution, nearest_steps
from beamroom.model.streams import plain_rates
from beamroom.solvers.relaxation.kernel import spread
from beamroom.solvers.relaxation.ladder import fill_all
from beamroom.solvers.relaxation.slot import Plan, Slot

_TIE_WEIGHT = 1e-6  # of the sum-rate, which settles a tie as at saturation


def _shares(amounts: np.ndarray) -> np.ndarray:
    total = amounts.sum(-1, keepdims=True)
    return np.abs(amounts) / np.where(total > 0, total, 1)  # abs: a share of -0.0 prints with its sign


def rounded_down(
    slot: Slot, phases: np.ndarray, beams: np.ndarray, shares: np.ndarray, objective: Objective
) -> Plan | None:
    """The paper's ending: each relaxed bitrate falls to the rung below. None if someone misses the lowest.

    shares: (G,), in proportion to the common share of each tile of a group.
    """
    scaled = slot.scaled
    model = slot.model
    beams = beams / (np.linalg.norm(beams) + 1e-300)
    common_rate, private_rate = plain_rates(slot.channel(phases), beams, np.ones(len(slot.users), bool), model.rate_cap)
    shares = np.maximum(shares, 0)
    common = common_rate * shares / ((model.group_size * shares).sum() + 1e-300)
    per_bit = scaled.mbps_per_bit
    relaxed = spread(np, model.tiles, per_bit * common, per_bit * private_rate, slot.headroom)[0]
    rung = np.searchsorted(scaled.ladder, relaxed * (1 + 1e-10), "right") - 1
    if not np.isfinite(relaxed).all() or (rung[model.tiles > 0] < 0).any():
        return None
    sizes = np.diff(slot.demand.edges)
    chosen = scaled.problem.bitrates_mbps[rung] * (model.tiles > 0)
    utility = float(rates.utility(np, chosen, model.tiles, scaled.problem.kappa)[0].sum())
    sum_rate = private_rate.sum() + (model.tiles * common).sum()
    bitrate = np.zeros((len(slot.users), scaled.problem.requests.shape[1]))
    bitrate[:, slot.tile_order] = np.repeat(chosen, sizes, 1)
    score = objective.value(Figures(len(slot.users), utility, sum_rate)) + _TIE_WEIGHT * sum_rate
    plan = slot.plan(score, beams, phases, np.repeat(common, sizes))
    return replace(plan, bitrate=bitrate, utility=utility)


def finish(problem: Problem, plan: Plan | None, scheme: str, started: float) -> Solution:
    """Give each of the plan's users the best bitrates that their true rates carry. `started` is a perf_counter."""
    (users, tiles) = problem.requests.shape
    (elements, antennas) = problem.bs_irs.shape
    beams = np.zeros((antennas, users + 1), complex)
    listening = np.zeros(users, bool)
    phases = np.zeros(elements)
    common_share = np.zeros(tiles)
    if plan:
        beams[:, np.append(0, plan.users + 1)] = plan.beams * np.sqrt(problem.power_w)
        listening[plan.users] = True
        phases = nearest_steps(plan.phases, np.zeros(1))
        common_share = _shares(plan.common)

    common_rate, private_rate = plain_rates(
        effective_channel(problem, phases) / np.sqrt(problem.noise_w), beams, listening, problem.highest_rate
    )
    common = problem.mbps_per_bit * common_rate * common_share
    private = problem.mbps_per_bit * private_rate
    ladder = np.array(problem.bitrates_mbps, float)
    bitrate, earned = fill_all(
        problem.requests & listening[:, None], common[None], private, ladder, float(problem.kappa)
    )
    served = (listening & (earned > -np.inf)) | ~problem.requests.any(1)
    due = problem.requests & served[:, None]
    if plan and plan.bitrate is not None:
        bitrate[plan.users] = plan.bitrate * due[plan.users]
    return Solution(
        beams=beams,
        phases=phases,
        common_share=common_share,
        private_share=_shares(np.maximum(bitrate - common, 0) * due),
        bitrate_mbps=bitrate,
        served=served,
        utility=float(rates.utility(np, bitrate, due.astype(float), problem.kappa)[0].sum()),
        solve_seconds=time.perf_counter() - started,
        scheme=scheme,
        progress=plan.progress if plan else (),
    )
