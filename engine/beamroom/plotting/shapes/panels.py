"""The reflecting panels, with their elements' phases as a picture."""

import numpy as np
from matplotlib import colormaps

from beamroom.plotting.shapes.forms import Plate, Role, Shape, plumb_line
from beamroom.plotting.shapes.thing import Moment, Thing
from beamroom.plotting.turns import phases_in
from beamroom.scenario import Panel, Scenario
from beamroom.scenario.items import Item

# A panel is enlarged until its longer side is the lesser of these parts of the room's longest side and its height.
_PART_OF_LONGEST_SIDE = 0.125
_PART_OF_HEIGHT = 0.4
_LEAST_SIDE_M = 0.1
_PHASE_CELLS = 16  # at most, along each side of a panel's picture
_PHASE_STEPS = 64
_PHASE_COLOURS = colormaps["twilight"](np.arange(_PHASE_STEPS) / _PHASE_STEPS, bytes=True)


def drawn_size_m(scenario: Scenario, panel: Panel) -> tuple[float, float]:
    """The width and height with which a panel is drawn. At 60 GHz it is centimetres wide, so it is enlarged."""
    geometry = scenario.geometry
    width, height = scenario.panel_size_m(panel)
    visible_m = min(_PART_OF_LONGEST_SIDE * max(geometry.size_m), _PART_OF_HEIGHT * geometry.height_m)
    factor = max(visible_m / max(width, height), 1)
    return max(width * factor, _LEAST_SIDE_M), max(height * factor, _LEAST_SIDE_M)


def _true_size(scenario: Scenario, panel: Panel) -> str:
    width, height = scenario.panel_size_m(panel)
    if max(width, height) < 1:
        return f"{100 * width:.3g} × {100 * height:.3g} cm"
    return f"{width:.3g} × {height:.3g} m"


def _phase_picture(panel: Panel, phases: np.ndarray) -> np.ndarray:
    """The colours (rows, columns, 4) of the middle elements. A sample of them all would alias into noise."""
    top = max(panel.rows - _PHASE_CELLS, 0) // 2
    left = max(panel.columns - _PHASE_CELLS, 0) // 2
    shown = phases.reshape(panel.rows, panel.columns)[top : top + _PHASE_CELLS, left : left + _PHASE_CELLS]
    steps = (shown / (2 * np.pi) * _PHASE_STEPS).astype(int)
    return _PHASE_COLOURS[steps % _PHASE_STEPS]


def _shapes(moment: Moment) -> list[Shape]:
    scenario, _, frame, turn, _ = moment
    phases = phases_in(frame, turn) if frame else None
    plates = []
    first = 0
    for number, panel in enumerate(scenario.irs):
        mount = scenario.panel_mount(panel)
        width, height = drawn_size_m(scenario, panel)
        elements = slice(first, first + panel.elements)
        plates.append(
            Plate(
                role=Role.IRS,
                item=Item("irs", number),
                centre=mount.centre,
                right=mount.right,
                normal=mount.normal,
                width_m=width,
                height_m=height,
                noun="IRS",
                remark=f"really {_true_size(scenario, panel)}",
                picture=None if phases is None else _phase_picture(panel, phases[elements]),
            )
        )
        first += panel.elements
    return [*plates, *(plumb_line(plate.centre) for plate in plates if plate.is_level)]


def _inputs(moment: Moment) -> object:
    scenario = moment.scenario
    stations = [each.position_m for each in scenario.stations]  # a panel on the line of a partition faces one
    return scenario.irs, stations, scenario.radio.carrier_ghz, scenario.geometry, moment.frame, moment.turn


PANELS = Thing(_shapes, depends_on=_inputs)
