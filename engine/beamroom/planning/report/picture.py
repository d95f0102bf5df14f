"""A report's picture: each option's time at the target, beside the plan of the chosen one."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from beamroom.planning.decision import Decision
from beamroom.planning.options import HARDWARE
from beamroom.plotting.chart import Point, error_bars
from beamroom.plotting.looks import INK
from beamroom.plotting.plan import draw_plan

PALE = "#c5ccd8"
_COLOURS = {"ideal": PALE, "realistic": "#2468d8"}
# Where an option is 1 high.
_SHIFTS = {"ideal": -0.19, "realistic": 0.19}
_BAR_HEIGHT = 0.36
# As fractions of the picture, which leave room for labels.
_AXES_BOTTOM = 0.17
_AXES_HEIGHT = 0.7
_BARS_LEFT = 0.2
_BARS_WIDTH = 0.34
_PLAN_LEFT = 0.61
_PLAN_WIDTH = 0.22


def _draw_bars(axes: Axes, decision: Decision) -> None:
    options = decision.options
    rows = np.arange(len(options))
    for hardware in HARDWARE:
        shares = [Point(option.name, option.figure(hardware, "time_at_target").in_percent()) for option in options]
        means, errors = error_bars(shares)
        axes.barh(
            rows + _SHIFTS[hardware],
            means,
            _BAR_HEIGHT,
            xerr=errors,
            color=_COLOURS[hardware],
            label=hardware,
            error_kw={"linewidth": 0.7},
        )
    axes.axvline(100 * decision.question.goal, color=INK, linestyle="--", linewidth=0.8, label="goal")
    axes.set_yticks(rows, [option.name for option in options])
    axes.set(xlim=(0, 100), xlabel=f"Time at {decision.target_mbps:g} Mbps a tile or more (%)")
    axes.invert_yaxis()
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False, borderaxespad=0.1, columnspacing=1)


def draw_picture(figure: Figure, decision: Decision, bottom: float = 0, height: float = 1) -> None:
    """Draw in a band across the figure. `bottom` and `height` are fractions of the figure's height."""
    axes_bottom = bottom + _AXES_BOTTOM * height
    axes_height = _AXES_HEIGHT * height
    _draw_bars(figure.add_axes((_BARS_LEFT, axes_bottom, _BARS_WIDTH, axes_height)), decision)
    chosen = decision.choice()
    plan = figure.add_axes((_PLAN_LEFT, axes_bottom, _PLAN_WIDTH, axes_height))
    draw_plan(plan, chosen.scenario)
    plan.set_title(chosen.name.capitalize())
