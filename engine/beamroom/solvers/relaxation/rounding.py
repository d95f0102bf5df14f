"""From a relaxed point to the ladder's rungs and the panel's phase steps, a few at a time.

At the relaxed optimum every free user's bits have the same price. So rounding some to the nearest rung, and letting
the rest make up for it, loses only second-order terms, where rounding everyone down loses half a rung each.
"""

import numpy as np

from beamroom.solvers.relaxation.descent import Descent, Stage
from beamroom.solvers.relaxation.slot import Plan, best_of

_SMALL_PANEL = 500  # up to this many elements, phases keep adapting while bitrates are rounded
_PHASE_ROUNDS = 5


def quantise_phases(descent: Descent, steps: int) -> None:
    """Put b-bit elements on their steps, the nearest half at a time, while the others make up for it."""
    bits = np.broadcast_to(descent.slot.scaled.problem.phase_bits, descent.phases.shape)
    for round_ in range(_PHASE_ROUNDS):
        open_bits = bits[descent.open]
        if not open_bits.any():
            return
        step = 2 * np.pi / 2.0**open_bits
        position = descent.phases[descent.open] / step
        error = np.where(open_bits > 0, np.abs(position - np.rint(position)), np.inf)
        limit = 0.5 if round_ == _PHASE_ROUNDS - 1 else np.median(error[open_bits > 0])
        descent.hold(error <= limit, (np.rint(position) * step)[error <= limit])
        descent.first_step = 0.1
        descent.climb(Stage(steps, 2.0, 8.0))


def _nearest_rungs(descent: Descent) -> np.ndarray:
    """Tiles near a user's mean go to one rung together, since a mix of two costs variance. Ties go down."""
    ladder = descent.slot.scaled.ladder
    bitrate = np.minimum(descent.state.bitrate, ladder[-1])
    mean = descent.mean(bitrate)[:, None]
    together = np.where(np.abs(bitrate - mean) < min(descent.model.kappa / 10, 0.8), mean, bitrate)
    return ladder[np.searchsorted(ladder[:-1] + 0.6 * np.diff(ladder), together)]


def _by_flexibility(descent: Descent) -> np.ndarray:
    """Users in order of how well they can absorb a surplus or a deficit: many private bits, and room on the ladder."""
    ladder = descent.slot.scaled.ladder
    bitrate = np.minimum(descent.state.bitrate, ladder[-1])
    mean = descent.mean(bitrate)
    private = descent.mean(np.maximum(bitrate - descent.state.common_mbps, 0))
    room = np.where(mean > ladder[-1] - 0.3, 0.1, 1) * np.where(mean < ladder[0] + 0.7, 0.01, 1)
    return np.argsort(-private * descent.slot.tile_count * room, kind="stable")


def round_bitrates(descent: Descent, steps: int, absorbers: int) -> Plan | None:
    """Fix users on rungs, the nearest half at a time, until one is left to absorb the remainder, and settle.

    Then hand that role to other users in turn, `absorbers` in all, and more if no plan has been feasible yet.
    """
    if len(descent.open) > _SMALL_PANEL:
        descent.hold()
    users = np.arange(len(descent.free))
    order = _by_flexibility(descent)
    aim = Stage(steps, 3.0, 10.0)
    converge = Stage(steps, 6.0, 10.0)
    while (free := descent.free.sum()) > 1:
        rungs = _nearest_rungs(descent)
        distance = descent.mean(np.abs(np.minimum(descent.state.bitrate, descent.model.top_mbps) - rungs))
        distance[~descent.free | (users == order[0])] = np.inf
        count = min(free - 1, max((free + 1) // 2, (distance < 0.1).sum()))
        descent.fix(np.argsort(np.argsort(distance)) < count, rungs)
        descent.climb(aim)
    best = descent.climb(converge).settle()
    for tried, user in enumerate(order[1 : absorbers + 2], 1):
        if best and tried >= absorbers:
            break
        descent.fix(descent.free, _nearest_rungs(descent))
        descent.release(users == user)
        best = best_of(best, descent.climb(aim, converge).settle())
    return best
