"""How much work each effort gives a search for a schedule."""

from dataclasses import dataclass

from beamroom.solvers.scheduling.parts import Effort
from beamroom.solvers.scheduling.search import Course


@dataclass(frozen=True)
class Budget(Course):
    pricing: Effort  # the climb of each round's proposals
    lanes: int  # the number of those, times the sub-bands
    starts: int  # for the one turn that serves everyone
    clear_lead: float  # over a narrower scheme, past which that one is not searched


_JOINT = Effort(rounds=2, steps=8)
_SETTLING = Effort(rounds=2, steps=8, firmness=10.0, softness=0.1)
_PRICING = Effort(rounds=1, steps=10, is_pricing=True)
_CLIMBS = {"joint": _JOINT, "settling": _SETTLING, "pricing": _PRICING}

BUDGETS = {
    "preview": Budget(rounds=3, least_gain=0.02, late_rounds=0, tries=1, lanes=16, starts=1, clear_lead=-1, **_CLIMBS),
    "live": Budget(rounds=14, least_gain=0.012, late_rounds=2, tries=3, lanes=16, starts=4, clear_lead=0.1, **_CLIMBS),
    "thorough": Budget(
        rounds=60, least_gain=5e-4, late_rounds=5, tries=8, lanes=96, starts=16, clear_lead=2, **_CLIMBS
    ),
}
