"""How much work each effort gives a search for a schedule."""

from dataclasses import dataclass, replace

from beamroom.solvers.scheduling.parts import Effort
from beamroom.solvers.scheduling.search import Course


@dataclass(frozen=True)
class Budget(Course):
    pricing: Effort  # the climb of each round's proposals
    lanes: int  # the number of those, times the sub-bands
    starts: int  # for the one turn that serves everyone
    clear_lead: float  # over a narrower scheme, past which that one is not searched
    is_hasty: bool = False  # one search, on one sample of the panel


_LIVE = Budget(
    rounds=14,
    least_gain=0.012,
    late_rounds=2,
    joint=Effort(rounds=2, steps=8),
    patience=3,
    surprise=0.04,
    settling=Effort(rounds=2, steps=8, firmness=10.0, softness=0.1),
    tries=3,
    pricing=Effort(rounds=1, steps=10, is_pricing=True),
    lanes=16,
    starts=4,
    clear_lead=0.1,
)
BUDGETS = {
    "preview": replace(_LIVE, rounds=2, late_rounds=0, patience=0, surprise=0.15, tries=1, starts=1, is_hasty=True),
    "live": _LIVE,
    "thorough": replace(
        _LIVE,
        rounds=60,
        least_gain=5e-4,
        late_rounds=5,
        patience=9,
        surprise=0.02,
        tries=8,
        lanes=96,
        starts=16,
        clear_lead=1.1,
    ),
}
