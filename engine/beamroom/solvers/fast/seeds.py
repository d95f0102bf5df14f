"""The turns with which a search begins."""

import numpy as np

from beamroom.model.schemes import SchemeRules
from beamroom.solvers.scheduling.dealing import groups_by_angle
from beamroom.solvers.scheduling.demand import Wants
from beamroom.solvers.scheduling.parts import Link, Turns
from beamroom.solvers.scheduling.pool import taken
from beamroom.solvers.scheduling.starting import separable, started

_PRIVATE_PARTS = (0.2, 0.01)  # of the power, beside a common beam


def dealt(link: Link, direct: np.ndarray, wants: Wants, scheme: SchemeRules, most_turns: int) -> Turns:
    """Turns in which every user gets something. Neighbours in angle are dealt to different ones.

    If the limit allows, a common beam to everyone follows, and one to each large audience of a tile.
    direct: (N, Nt), at the array itself.
    """
    users, antennas = direct.shape
    each = max(antennas // 2, 1) if scheme.most_private is None else scheme.most_private
    groups = min(-(-users // each), most_turns) if each else 1
    members = groups_by_angle(direct.conj(), groups)
    private = members & bool(each)
    listens = members & (scheme.has_common and (not each or groups == most_turns))
    if wants.shared:
        audiences = np.zeros((wants.shared + 1, users), bool)
        audiences[wants.tile_destination[wants.tile], wants.viewer] = True
        audiences[0] = bool(each)
        size = audiences.sum(1)
        is_wanted = (size >= antennas) & (size < users)
        is_wanted[0] = each
        audiences = audiences[is_wanted][: most_turns - groups]
        private = np.vstack((private, np.zeros_like(audiences)))
        listens = np.vstack((listens, audiences))
    return started(link, wants.demand, private, listens, _PRIVATE_PARTS[0])


def for_everyone(link: Link, wants: Wants, scheme: SchemeRules, starts: int) -> list[Turns]:
    """Different starts for a turn that serves everyone at once, as in the paper."""
    _, _, users, antennas = link.direct.shape
    private = np.ones((1, users), bool)
    if not scheme.has_common:
        return [started(link, wants.demand, private, ~private, _PRIVATE_PARTS[0])]
    if users <= antennas:
        return [
            started(link, wants.demand, private, private.copy(), part) for part in _PRIVATE_PARTS[: starts // 2 + 1]
        ]
    # More private beams than antennas would drown each other, and the common stream too.
    luck = np.random.default_rng(0).uniform(0.5, 1.5, (starts, users))
    private = separable(link, luck, np.maximum(antennas - np.arange(starts) % 3, 1))
    turns = started(link, wants.demand, private, np.ones_like(private), _PRIVATE_PARTS[1])
    turns.values[:, : len(wants.demand.destination_tiles)] *= np.sqrt(starts)
    return [taken(turns, np.array([start])) for start in range(starts)]
