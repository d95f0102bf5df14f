"""RavNet's two constraint layers, and the transition that they are part of. Array code: `xp` is numpy or torch.

The second layer (33) is `solvers.blocks.allocate`, which `ao` uses too.
"""

from typing import NamedTuple

import numpy as np

from beamroom.model import rates
from beamroom.numeric.arrays import (
    Array,
    Module,
    bordered,
    column_sum,
    diagonal,
    hermitian,
    joined,
    loaded_inverse,
    product,
    row_sum,
    select,
    surely,
)
from beamroom.numeric.compiling import numba_callable, numba_entry_point
from beamroom.solvers.relaxation.blocks import allocate
from beamroom.solvers.relaxation.kernel import Goal, Model, beamform, heard_power, on_channel, spread
from beamroom.solvers.relaxation.surface import element_field, reflect

SHARE_STEPS = 6  # an epoch; the shares carry over, so they converge as the beams do
_NEWTON_STEPS = 14


class Outcome(NamedTuple):
    """Where an action leads. A batch has one more axis in front."""

    variables: Array  # (4N + 1 + G,) as `kernel.split` lists them, after both layers
    slope: Array  # of the reward, for each of them
    field: Array  # (2, L): each element's worth, and minus the slope for its phase
    reward: Array
    beams: Array  # (Nt, N+1)
    power: Array  # (N, N+1), as heard
    overlap: Array  # (N,): near 1 where the other users' nulls leave nothing of this one's channel
    pull: Array  # (N,): the weight of each in the common rate
    common_mbps: Array  # (G,)
    bitrate: Array  # (N, G), before rounding down
    worth: Array  # (N, G): the reward's slope for each tile


@numba_callable
def _times(matrix: Array, vector: Array) -> Array:
    return row_sum(matrix * vector)


@numba_callable
def nearest_powers(xp: Module, power: Array, budget: Array, common_sinr: Array, private_sinr: Array) -> Array:
    """Problem (32) with the beams' directions held: the factors s (N+1,) on their powers that reach the SINRs.

    It minimises sum_k budget[k] (s[k] - 1)^2, which is the distance between the beams to second order, subject to
    C2 and C8, which are linear in s. An interior-point method is unrolled for a fixed number of steps.
    power: (N, N+1), as heard. budget: (N+1,), each beam's part of the transmit power.
    Returns ones where no factors will do.
    """
    ones = 1 + 0 * budget
    zero, one = 0 * private_sinr, 1 + 0 * private_sinr
    private = bordered(xp, zero, one, -private_sinr) * power
    common = bordered(xp, one, -common_sinr * one, -common_sinr * one) * power
    rows = xp.concatenate((private, common, -budget[None, :]), 0)
    least = xp.concatenate((private_sinr, common_sinr * one, -ones[:1]))
    if surely(xp, (_times(rows, ones) - least).min() > -1e-9):
        return ones
    unit = 1 / xp.sqrt(budget + 1e-14)
    length = xp.sqrt(row_sum((rows * unit) ** 2)) + 1e-30
    normal, lacking = rows * unit / length[:, None], (least - _times(rows, ones)) / length
    move, slack, price = 0 * ones, 1 + 0 * lacking, 1 + 0 * lacking
    for _ in range(_NEWTON_STEPS):
        stiffness, aim = price / (slack + 1e-12 * price), 0.1 * (price * slack).sum() / len(slack) / slack
        gap = lacking + slack - _times(normal, move)
        weighted = normal * xp.sqrt(stiffness)[:, None] + 0j
        inverse = loaded_inverse(xp, product(hermitian(weighted), weighted), ones).real
        step = _times(inverse, column_sum(normal * (aim + stiffness * gap)[:, None]) - move)
        slack_step = _times(normal, step) - gap
        price_step = aim - price - stiffness * slack_step
        reach = 1 / xp.maximum(xp.maximum(-slack_step / slack, -price_step / price) / 0.99, 1 + 0 * slack).max()
        move, slack, price = move + reach * step, slack + reach * slack_step, price + reach * price_step
    factors = xp.maximum(1 + unit * move, 1e-6 * ones)
    met = (
        _times(rows, factors) - least + 1e-3 * xp.abs(least) + 1e-5 * (least == 0) * row_sum(xp.abs(rows))
    ).min() >= 0
    return select(xp, met, factors, ones)


@numba_callable
def project(xp: Module, model: Model, goal: Goal, lowest: float, channel: Array, variables: Array) -> Array:
    """The first layer: the nearest variables at which the present shares give every tile the `lowest` bitrate."""
    n = len(channel)
    beams, root = beamform(xp, goal, channel, variables)[0], variables[4 * n + 1 :]
    power, _, spent = heard_power(channel, beams)
    common_rate = rates.rate(xp, rates.sinrs(*rates.received_parts(xp, power))[0]).min()
    wanted = 0 * root + lowest / model.mbps_per_bit
    carried = xp.minimum(common_rate * root * root / (model.group_size * root * root).sum(), wanted)
    factors = nearest_powers(
        xp,
        power,
        column_sum(beams.real**2 + beams.imag**2) / spent,
        xp.expm1(rates.LN2 * (model.group_size * carried).sum()),
        xp.expm1(rates.LN2 * _times(model.tiles, wanted - carried)),
    )
    square = xp.exp(2 * variables[:n])
    lift = xp.log(factors[0] * (1 + square) / (1 + square * factors[1:])) / 2
    return variables + xp.concatenate((xp.log(factors[1:]) / 2, 0 * lift, lift, 0 * variables[3 * n :]))


@numba_callable
def transition(xp: Module, model: Model, goal: Goal, lowest: float, phases: Array, variables: Array) -> Outcome:
    """Pass an action through both layers, and find its reward (19). `phases` are in radians."""
    reflected, turn = reflect(xp, model.outgoing, model.incoming, phases, 1.0)
    channel = model.direct + reflected
    n = len(channel)
    variables = project(xp, model, goal, lowest, channel, variables)
    beams, _, inverse, _, _ = beamform(xp, goal, channel, variables)
    power = heard_power(channel, beams)[0]
    if goal.common:
        root = allocate(xp, model, goal, power, variables[4 * n + 1 :], SHARE_STEPS, 0.1)
        variables = xp.concatenate((variables[: 4 * n + 1], root))
    reward, slopes, d_channel, state = on_channel(xp, model, goal, channel, variables, True, True)

    # What is delivered has the true common rate, where the reward has a soft minimum.
    common_sinr, private_sinr = rates.sinrs(*rates.received_parts(xp, power))
    cap = 0 * private_sinr + model.rate_cap
    common_rate, private_rate = (
        xp.minimum(rates.rate(xp, common_sinr), cap).min(),
        xp.minimum(rates.rate(xp, private_sinr), cap),
    )
    square = variables[4 * n + 1 :] ** 2
    common = model.mbps_per_bit * common_rate * square / (model.group_size * square).sum()
    bitrate = spread(xp, model.tiles, common, model.mbps_per_bit * private_rate, goal.headroom)[0]
    return Outcome(
        variables,
        joined(xp, variables[:0], slopes, 1 + 0 * variables),
        element_field(xp, model.outgoing, model.incoming, turn, d_channel),
        reward,
        beams,
        power,
        diagonal(inverse).real * xp.exp(variables[n : 2 * n]),
        state.pull,
        common,
        bitrate,
        state.worth,
    )


@numba_entry_point
def transition_on_cpu(model: tuple, goal: tuple, lowest: float, phases: np.ndarray, variables: np.ndarray) -> tuple:
    return transition(np, Model(*model), Goal(*goal), lowest, phases, variables)[:]
