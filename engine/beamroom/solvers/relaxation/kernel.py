"""The relaxed slot problem as one smooth function, with its gradient. Array code: `xp` is numpy or torch.

Beams are W = H^H (H H^H + diag(load))^-1 Z at full power, with H in units of noise and full power. Every optimal
private beam has that form, and Z is close to the received amplitudes, so nulls follow the phases by themselves.
Tiles that have the same viewers form a group. Each user's private bits are spread over the groups in closed form.
"""

from typing import NamedTuple

from beamroom.model import rates
from beamroom.model.rates import LN2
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
    water_level,
)
from beamroom.numeric.compiling import numba_callable
from beamroom.solvers.relaxation.surface import element_field, reflect

_NO_CAP, _CAP_WIDTH = 1e5, 0.3  # bit/s/Hz


class Model(NamedTuple):
    """A slot, for the N users being served and their G groups of tiles."""

    direct: Array  # (N, Nt) complex128
    outgoing: Array  # (2, N, L) float32
    incoming: Array  # (2, Nt, L) float32
    tiles: Array  # (N, G): the group's size where the user requests it, else 0
    group_size: Array  # (G,)
    scale: Array  # (4N + 1 + G,): what a unit step means for each variable after the phases
    phase_scale: float
    mbps_per_bit: float
    kappa: float
    top_mbps: float
    rate_cap: float  # bit/s/Hz, for each stream


class Goal(NamedTuple):
    """What to climb towards. It changes from one descent to the next."""

    floor: Array  # (N, G): bitrates below this are penalised
    firmness: Array  # (N,): of that penalty, per Mbps
    reward: Array  # (N,): 1 where the user's utility counts
    headroom: Array  # (N,): the Mbps above the water level that are still worth their variance
    pull: Array  # (N,): weights in the soft minimum that stands for the common rate
    common: float  # 1 with a common stream, else 0
    stiffness: float  # of the top of the ladder, per Mbps
    sharpness: float  # of the soft minimum, per bit
    rate_weight: float  # the worth of 1 Mbps of sum-rate


class State(NamedTuple):
    beams: Array  # (Nt, N+1), at any scale
    common_mbps: Array  # (G,) for each tile of the group
    bitrate: Array  # (N, G)
    pull: Array  # (N,): each user's weight in the soft minimum
    worth: Array  # (N, G): the objective's slope for each tile


@numba_callable
def split(variables: Array, users: int) -> tuple[Array, Array, Array, Array, Array, Array]:
    """Views of the variables that follow the phases, in their order.

    (N,) log private amplitudes, (N,) log loads, (N,) log common amplitudes over the private ones, (N,) their
    phases, (1,) a log gain for the whole common beam, and (G,) square roots of the common shares.
    """
    n = users
    v = variables
    return v[:n], v[n : 2 * n], v[2 * n : 3 * n], v[3 * n : 4 * n], v[4 * n : 4 * n + 1], v[4 * n + 1 :]


@numba_callable
def spread(xp: Module, tiles: Array, common: Array, private: Array, headroom: Array) -> tuple[Array, Array, Array]:
    """The best bitrates (N, G) from `common` Mbps for each tile of a group, and `private` Mbps for each user.

    Private bits fill a user's poorest tiles to one level, and common bits are used up to a ceiling, past which
    variance costs more than they bring. Both are water levels, and are returned too.
    """
    level = water_level(xp, common, tiles, private)[:, None]
    ceiling = water_level(xp, common, tiles, private + headroom)[:, None]
    return xp.minimum(xp.maximum(common, level), ceiling), level, ceiling


@numba_callable
def _under(values: Array, top: float, width: float) -> tuple[Array, Array]:
    """min(values, top) with its corner rounded off over `width`, and the slope of that."""
    over = values - (top - width / 2)
    rounding = over * (over > 0) * (over < width) / width + (over >= width)
    return values - rounding * (over - rounding * (width / 2)), 1 - rounding


@numba_callable
def _delivery(
    xp: Module, model: Model, goal: Goal, common: Array, private: Array, differentiate: bool
) -> tuple[Array, Array, Array, Array, Array]:
    """The worth of that spread, its gradients for `common` and `private`, the bitrates, and each tile's slope."""
    tiles = model.tiles
    bitrate, level, ceiling = spread(xp, tiles, common, private, goal.headroom)

    capped, rising = _under(bitrate, model.top_mbps, 1 / goal.stiffness)
    earned, slope = rates.utility(xp, capped, tiles, model.kappa)
    short = (goal.floor - bitrate) * (goal.floor > bitrate)
    push = goal.firmness[:, None] * short
    value = (goal.reward * earned).sum() - (tiles * push * short).sum() / 2
    viewers = column_sum(tiles)
    value = value + goal.rate_weight * (private.sum() + (viewers * common).sum())
    if not differentiate:
        return value, common, private, bitrate, bitrate

    worth = goal.reward[:, None] * slope * rising + push
    wet, below = tiles * (common <= level + 1e-12), tiles * (common <= ceiling + 1e-12)
    d_level = row_sum(wet * worth) / row_sum(wet)
    d_ceiling = row_sum((tiles - below) * worth) / row_sum(below)
    d_common = column_sum((below - wet) * worth + wet * d_level[:, None] + below * d_ceiling[:, None])
    return value, d_common + goal.rate_weight * viewers, d_level + d_ceiling + goal.rate_weight, bitrate, worth


@numba_callable
def on_rates(
    xp: Module, model: Model, goal: Goal, common_mbps: Array, private_mbps: Array, root: Array, differentiate: bool
) -> tuple[Array, Array, Array, Array, Array, Array, Array]:
    """The objective for given streams. Returns its value, its gradients for the three inputs, and then the common
    Mbps for each tile of a group, the bitrates, and each tile's slope.
    """
    norm = (model.group_size * root * root).sum()
    share = root * root / norm
    per_tile = common_mbps * share
    value, d_per_tile, d_private, bitrate, worth = _delivery(xp, model, goal, per_tile, private_mbps, differentiate)
    if not differentiate:
        return value, value, d_private, root, per_tile, bitrate, worth
    d_common = (d_per_tile * share).sum()
    d_root = 2 * common_mbps / norm * root * (d_per_tile - model.group_size * d_common)
    return value, d_common, d_private, d_root, per_tile, bitrate, worth


@numba_callable
def heard_power(channel: Array, beams: Array) -> tuple[Array, Array, Array]:
    """The power (N, N+1) that each user hears from each beam at full power, the amplitudes, and the beams' power."""
    spent = (beams.real**2 + beams.imag**2).sum()
    received = product(channel, beams)
    return (received.real**2 + received.imag**2) / spent, received, spent


@numba_callable
def stream_mbps(xp: Module, model: Model, goal: Goal, power: Array) -> tuple[Array, Array, Array]:
    """What the common stream carries under the soft minimum, what each private one does, and the minimum's weights."""
    common_sinr, private_sinr = rates.sinrs(*rates.received_parts(xp, power))
    decodable, private = rates.rate(xp, common_sinr), rates.rate(xp, private_sinr)
    if model.rate_cap < _NO_CAP:
        decodable, private = (
            _under(decodable, model.rate_cap, _CAP_WIDTH)[0],
            _under(private, model.rate_cap, _CAP_WIDTH)[0],
        )
    least = decodable.min()
    pull = goal.pull * xp.exp(goal.sharpness * (least - decodable))
    common_mbps = goal.common * model.mbps_per_bit * (least - xp.log(pull.sum()) / goal.sharpness)
    return common_mbps, model.mbps_per_bit * private, pull / pull.sum()


@numba_callable
def on_beams(
    xp: Module, model: Model, goal: Goal, channel: Array, beams: Array, root: Array, differentiate: bool
) -> tuple[Array, Array, Array, Array, State]:
    """The objective for given beams. Returns its value, its gradients for the received amplitudes and for `root`,
    the factor by which the power budget pulls the beams in, and the state.

    For a complex z, d_z is the derivative by its real part plus j times that by its imaginary part.
    """
    power, received, spent = heard_power(channel, beams)
    common_mbps, private_mbps, pull = stream_mbps(xp, model, goal, power)
    value, d_common_mbps, d_private, d_root, per_tile, bitrate, worth = on_rates(
        xp, model, goal, common_mbps, private_mbps, root, differentiate
    )
    state = State(beams, per_tile, bitrate, pull, worth)
    if not differentiate:
        return value, received, root, value, state
    common, own, rest = rates.received_parts(xp, power)
    d_decodable = goal.common * model.mbps_per_bit / LN2 * d_common_mbps * pull
    d_private = model.mbps_per_bit / LN2 * d_private
    if model.rate_cap < _NO_CAP:
        common_sinr, private_sinr = rates.sinrs(common, own, rest)
        d_decodable = d_decodable * _under(rates.rate(xp, common_sinr), model.rate_cap, _CAP_WIDTH)[1]
        d_private = d_private * _under(rates.rate(xp, private_sinr), model.rate_cap, _CAP_WIDTH)[1]
    d_common = d_decodable / (common + own + rest)
    d_own = d_common + (d_private - d_decodable) / (own + rest)
    d_power = bordered(xp, d_common, d_own, d_own - d_private / rest)
    return value, (2 / spent) * d_power * received, d_root, 2 / spent * (d_power * power).sum(), state


@numba_callable
def beamform(xp: Module, goal: Goal, channel: Array, variables: Array) -> tuple[Array, Array, Array, Array, Array]:
    """The beams, and their parts: H^H, the inverse, the inverse times Z, and Z's common column."""
    log_amplitude, log_load, log_lift, common_phase, log_gain, _ = split(variables, len(channel))
    matched, amplitude = hermitian(channel), xp.exp(log_amplitude)
    lifted = xp.sqrt(1 + amplitude * amplitude) * xp.exp(log_gain[0] + log_lift + 1j * common_phase)
    common_amplitude = goal.common * lifted
    inverse = loaded_inverse(xp, product(channel, matched), xp.exp(log_load))
    mix = product(inverse, bordered(xp, common_amplitude, amplitude, 0 * amplitude))
    return product(matched, mix), matched, inverse, mix, common_amplitude


@numba_callable
def on_channel(
    xp: Module, model: Model, goal: Goal, channel: Array, variables: Array, differentiate: bool, for_channel: bool
) -> tuple[Array, tuple[Array, Array, Array, Array, Array, Array], Array, State]:
    """The objective for a given H: its value, its gradients as `split` lists them, that for H if asked, the state."""
    parts = split(variables, len(channel))
    beams, matched, inverse, mix, common_amplitude = beamform(xp, goal, channel, variables)
    value, d_received, d_root, shrink, state = on_beams(xp, model, goal, channel, beams, parts[5], differentiate)
    if not differentiate:
        return value, parts, channel, state

    amplitude = xp.exp(parts[0])
    d_beams = product(matched, d_received) - shrink * beams
    d_amplitudes = product(inverse, product(channel, d_beams))
    d_complex_log = xp.conj(common_amplitude) * d_amplitudes[:, 0]
    d_variables = (
        amplitude * (diagonal(d_amplitudes[:, 1:]).real + d_complex_log.real * amplitude / (1 + amplitude * amplitude)),
        -xp.exp(parts[1]) * row_sum(d_amplitudes.real * mix.real + d_amplitudes.imag * mix.imag),
        1 * d_complex_log.real,
        1 * d_complex_log.imag,
        0 * parts[4] + d_complex_log.real.sum(),
        d_root,
    )
    d_channel = channel
    if for_channel:
        d_channel = product(d_received - d_amplitudes, hermitian(beams)) + product(
            mix, hermitian(d_beams - product(matched, d_amplitudes))
        )
    return value, d_variables, d_channel, state


@numba_callable
def objective(
    xp: Module, model: Model, goal: Goal, point: Array, differentiate: bool = True
) -> tuple[Array, Array, State]:
    """The value to maximise at `point` (the phases, then what `split` lists), its gradient, and what it means.

    Without `differentiate` only the value is meaningful, which is all that autograd needs.
    """
    elements = model.outgoing.shape[2]
    reflected, turn = reflect(xp, model.outgoing, model.incoming, point[:elements], model.phase_scale)
    value, d_variables, d_channel, state = on_channel(
        xp, model, goal, model.direct + reflected, point[elements:] * model.scale, differentiate, elements > 0
    )
    if not differentiate:
        return value, point, state
    d_phases = point[:0]
    if elements:
        d_phases = element_field(xp, model.outgoing, model.incoming, turn, -model.phase_scale * d_channel)[1]
    return value, joined(xp, d_phases, d_variables, model.scale), state
