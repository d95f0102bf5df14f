"""What an entry of the table of metrics says."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from beamroom.model.metrics.gathering import Gatherer, Mean
from beamroom.model.metrics.solved_slot import SolvedSlot


class Range(NamedTuple):
    """The values that a figure can take."""

    least: float = -math.inf
    most: float = math.inf

    def less(self, other: Range) -> Range:
        """The range of a difference."""
        return Range(self.least - other.most, self.most - other.least)


UNBOUNDED = Range()
FROM_ZERO = Range(0.0)
FRACTION = Range(0.0, 1.0)


@dataclass(frozen=True, kw_only=True)
class Metric:
    """A figure of a run: what it is called, what it means, and how it is found."""

    name: str  # in JSON, in CSV and for `--metric`
    title: str
    meaning: str  # for the manual
    unit: str = ""
    range: Range = UNBOUNDED
    capped_by: str | None = None  # the figure of the same run that this one cannot pass
    higher_is_better: bool = True

    measure: Callable[[SolvedSlot], object]  # its value in one slot, which its gatherer takes
    gather: Callable[[], Gatherer] = Mean  # how the slots' values become the run's
    lowest_of: str | None = None  # the list by user, if this is the figure of the user with the lowest mean

    is_usual: bool = True  # whether it is printed and drawn without being asked for
    leads: bool = False  # whether its column comes first in a table
    axis_label: str | None = None  # on a chart, in place of `label`; it may hold {target_mbps}
    caveat: str | None = None  # said when an experiment is asked for it; it may hold {slots}
    may_span_decades: bool = False  # whether a chart's axis turns logarithmic for a wide spread
    user_row: str | None = None  # for a list by user: its rows' name in an experiment's CSV, which holds {user}

    @property
    def label(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title
