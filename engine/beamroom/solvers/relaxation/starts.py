"""Where a descent begins."""

import numpy as np

from beamroom.numeric.arrays import column_sum, hermitian, loaded_inverse, product, row_sum
from beamroom.numeric.compiling import numba_callable, numba_entry_point
from beamroom.numeric.trigonometry import rough_angle
from beamroom.solvers.relaxation.descent import Descent
from beamroom.solvers.relaxation.kernel import Model, split
from beamroom.solvers.relaxation.slot import Slot
from beamroom.solvers.relaxation.surface import element_field, reflect


@numba_callable
def _aligned(model: Model, phases: np.ndarray, load: np.ndarray, rounds: int) -> np.ndarray:
    """Turn `phases` in place towards a large log det(H H^H + diag(load)), and return H."""
    reflected, turn = reflect(np, model.outgoing, model.incoming, phases, model.phase_scale)
    channel = model.direct + reflected
    for _ in range(rounds if len(phases) else 0):
        slope = product(loaded_inverse(np, product(channel, hermitian(channel)), load), channel)
        field = element_field(np, model.outgoing, model.incoming, turn, slope)
        for i in range(len(phases)):
            phases[i] -= rough_angle(field[0, i], field[1, i]) * np.float32(1 / model.phase_scale)
        reflected, turn = reflect(np, model.outgoing, model.incoming, phases, model.phase_scale)
        channel = model.direct + reflected
    return channel


@numba_entry_point
def _starting_point(
    model_fields: tuple, phases: np.ndarray, rounds: int, private: np.ndarray, twist: np.ndarray, common_gain: float
) -> np.ndarray:
    """A point for the kernel.

    phases: where the IRS begins, in the model's units, before `rounds` rounds of alignment.
    private: (N,), 1 for an equal share of the private power, near 0 for a user left to the common stream.
    twist: (N,), radians added to the common beam's phase at each user.
    common_gain: the common stream's amplitude over the private one's, as received.
    """
    model = Model(*model_fields)
    users = len(private)
    point = np.empty(len(phases) + len(model.scale), np.float32)
    for i in range(len(phases)):
        point[i] = phases[i]
    load = users / private
    channel = _aligned(model, point[: len(phases)], load, rounds)
    gram = product(channel, hermitian(channel))
    towards = product(loaded_inverse(np, gram, load), channel)
    cost = row_sum(towards.real**2 + towards.imag**2)

    # The common beam is cheapest with the phases of the channels' dominant direction.
    dominant = np.ones(users, np.complex128)
    for _ in range(6):
        for n in range(users):
            total = 1e-30 + 0j
            for m in range(users):
                total += gram[n, m] * dominant[m] / np.sqrt(gram[m, m].real + 1e-30)
            dominant[n] = total / abs(total)

    variables = np.zeros(len(model.scale))
    log_amplitude, log_load, _, common_phase, log_gain, root = split(variables, users)
    for n in range(users):
        log_amplitude[n] = 0.5 * np.log(private[n] / (users * (1 + common_gain**2) * (cost[n] + 1e-30)))
        log_load[n] = np.log(load[n])
        common_phase[n] = np.arctan2(dominant[n].imag, dominant[n].real) + twist[n]
    log_gain[0] = np.log(common_gain + 1e-9)
    viewers = column_sum(model.tiles) / model.group_size
    for g in range(len(root)):
        root[g] = (viewers[g] / viewers.max()) ** 1.5
    for i in range(len(variables)):
        point[len(phases) + i] = variables[i] / model.scale[i]
    return point


def begin(slot: Slot, common: bool, number: int = 0, radians: np.ndarray | None = None) -> Descent:
    """Start `number` of a fixed sequence: two reasoned ones, and then seeded random ones.

    With more users than antennas, what matters most is who gets a private beam at all. Those who share the
    fewest tiles need one most. `radians` replaces the phases from which the panel is aligned.
    """
    model = slot.model
    (users, antennas), elements = model.direct.shape, model.outgoing.shape[2]
    loneliness = (model.tiles / (model.tiles > 0).sum(0)).sum(1)
    phases, twist, private = np.zeros(elements, np.float32), np.zeros(users), np.ones(users)
    beams, others = antennas, 1e-3
    if number == 1:
        beams, others = (users, 1.0) if users > antennas else (users - 1, 0.03)
    elif number > 1:
        random = np.random.default_rng(number)
        phases = random.random(elements, np.float32) * np.float32(2 * np.pi / model.phase_scale)
        twist = random.uniform(-np.pi, np.pi, users) * (number % 2)
        loneliness *= np.exp(0.4 * random.standard_normal(users))
        if number % 3 == 0:
            beams, others = min(users, antennas) - 1, 0.01
    if radians is not None:
        phases = (radians / model.phase_scale).astype(np.float32)
    if common:
        private[np.argsort(-loneliness, kind="stable")[max(beams, 1) :]] = others
    gain = (2.0 if users <= antennas else 6.0) * common
    return Descent(slot, _starting_point(tuple(model), phases, 5, private, twist, gain), common)
