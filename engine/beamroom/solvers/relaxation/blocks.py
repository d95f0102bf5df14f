"""The paper's three subproblems (40, 41, 33), each the kernel with the other two blocks held. Array code."""

import numpy as np

from beamroom.numeric.arrays import Array, Module, hermitian, joined, product
from beamroom.numeric.compiling import numba_callable, numba_entry_point
from beamroom.solvers.relaxation.kernel import (
    Goal,
    Model,
    State,
    beamform,
    heard_power,
    on_beams,
    on_channel,
    on_rates,
    stream_mbps,
)
from beamroom.solvers.relaxation.lbfgs import ascend
from beamroom.solvers.relaxation.surface import element_field, reflect

_REVIVED = 0.05  # of the largest root: a share of exactly 0 has no slope, and could never grow again


@numba_callable
def _phase_block(xp: Module, given: tuple, phases: Array) -> tuple[Array, Array]:
    model, goal, beams, root = given
    reflected, turn = reflect(xp, model.outgoing, model.incoming, phases, model.phase_scale)
    value, d_received, _, _, _ = on_beams(xp, model, goal, model.direct + reflected, beams, root, True)
    d_channel = -model.phase_scale * product(d_received, hermitian(beams))
    return value, element_field(xp, model.outgoing, model.incoming, turn, d_channel)[1]


@numba_callable
def _share_block(xp: Module, given: tuple, shares: Array) -> tuple[Array, Array]:
    model, goal, common_mbps, private_mbps, scale = given
    found = on_rates(xp, model, goal, common_mbps, private_mbps, shares * scale, True)
    return found[0], joined(xp, shares[:0], (found[3],), scale)


@numba_callable
def _beam_block(xp: Module, given: tuple, variables: Array) -> tuple[Array, Array]:
    model, goal, channel = given
    value, d, _, _ = on_channel(xp, model, goal, channel, variables * model.scale, True, False)
    return value, joined(xp, variables[:0], (d[0], d[1], d[2], d[3], d[4], 0 * d[5]), model.scale)


@numba_callable
def allocate(xp: Module, model: Model, goal: Goal, power: Array, root: Array, steps: int, first_step: float) -> Array:
    """Problem (33), relaxed: the roots of the best common shares for the received `power`, starting from `root`.

    Private shares and bitrates follow in closed form.
    """
    common_mbps, private_mbps, _ = stream_mbps(xp, model, goal, power)
    root = root / xp.sqrt((model.group_size * root * root).sum())
    root = xp.sqrt(root * root + (_REVIVED * xp.abs(root).max()) ** 2 * (model.group_size > 0))
    scale = 0.45 / xp.sqrt(model.group_size + (model.group_size == 0))
    shares = joined(xp, model.outgoing[0, 0, :0], (root,), 1 / scale)
    return scale * ascend(xp, _share_block, (model, goal, common_mbps, private_mbps, scale), shares, steps, first_step)


@numba_callable
def alternate(
    xp: Module, model: Model, goal: Goal, point: Array, steps: int, first_step: float
) -> tuple[Array, Array, State]:
    """One turn of the cycle: phases with the beams held, then shares, then beams. Arguments are those of `climb`."""
    users, elements = model.outgoing.shape[1], model.outgoing.shape[2]
    phases, variables, shares_from = point[:elements], point[elements:] * model.scale, 4 * users + 1
    channel = model.direct + reflect(xp, model.outgoing, model.incoming, phases, model.phase_scale)[0]
    beams, root = beamform(xp, goal, channel, variables)[0], variables[shares_from:]
    if elements:
        phases = ascend(xp, _phase_block, (model, goal, beams, root), phases, steps, first_step)
        channel = model.direct + reflect(xp, model.outgoing, model.incoming, phases, model.phase_scale)[0]
    if goal.common:
        root = allocate(xp, model, goal, heard_power(channel, beams)[0], root, steps, first_step)
    rest = joined(xp, phases[:0], (variables[:shares_from], root), 1 / (model.scale + (model.scale == 0)))
    rest = ascend(xp, _beam_block, (model, goal, channel), rest, steps, first_step)
    value, _, _, state = on_channel(xp, model, goal, channel, rest * model.scale, True, False)
    return joined(xp, phases, (rest,), 1 + 0 * model.scale), value, state


@numba_entry_point
def alternate_on_cpu(
    model: tuple, goal: tuple, point: np.ndarray, steps: int, first_step: float
) -> tuple[np.ndarray, float, State]:
    return alternate(np, Model(*model), Goal(*goal), point, steps, first_step)
