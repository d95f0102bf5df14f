"""What stands still: the floor, the walls, obstacles, zones, the base station and the panels."""

from typing import Any

import numpy as np

from beamroom.channels.physical.layout import surface_of
from beamroom.plotting.looks import drawn_size_m, grid_spacing_m, phase_colours
from beamroom.scenario import Scenario
from beamroom.scenario.moving import Item
from beamroom_gui.views.room.meshes import BOX, SQUARE, Batch, mixed, rgba, ribbons, turned
from beamroom_gui.widgets.theme import Theme

UP = np.array([0, 0, 1.0])
_STATION = turned([(0, -0.14), (0.13, -0.125), (0.23, -0.07), (0.26, 0), (0.26, 0.03), (0, 0.03)], 16)


def edges_of(corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sides of (..., 4, 3) quadrilaterals, as starts and ends."""
    return corners.reshape(-1, 3), np.roll(corners, -1, -2).reshape(-1, 3)


def highlighted(colour: str, item: Item, active: set[Item], theme: Theme) -> tuple[int, int, int, int]:
    return mixed(colour, theme.accent, 0.55 * (item in active))


class Scenery:
    def __init__(self, plotter: Any) -> None:
        self._shell = Batch(plotter, SQUARE, lit=False)
        self._shell.look.BackfaceCullingOn()  # the walls face inwards, so the near ones vanish
        self._zones = Batch(plotter, SQUARE, lit=False)
        self._boxes = Batch(plotter, BOX)
        self._station = Batch(plotter, _STATION)
        self._cells = Batch(plotter, SQUARE, lit=False)

    def draw_room(self, scenario: Scenario, theme: Theme) -> None:
        size = np.array(scenario.room.size_m)
        faces = ((BOX.points + 0.5) * size)[BOX.quads[:5, ::-1]]
        shades = [mixed(theme.wall, theme.backdrop, amount) for amount in (0.35, 0.35, 0.0, 0.0)] + [rgba(theme.floor)]
        spacing = grid_spacing_m(scenario)
        (width, depth, _) = size
        lift = 0.004 * spacing
        grid = [((x, 0, lift), (x, depth, lift)) for x in np.arange(spacing, width - 1e-6, spacing)]
        grid += [((0, y, lift), (width, y, lift)) for y in np.arange(spacing, depth - 1e-6, spacing)]
        lines = np.reshape(grid, (-1, 2, 3))
        quads = np.concatenate((faces, ribbons(lines[:, 0], lines[:, 1], 0.035 * spacing, UP)))
        self._shell.show(quads, shades + [mixed(theme.floor, theme.text, 0.06)] * len(grid))

    def draw_objects(self, scenario: Scenario, theme: Theme, active: set[Item]) -> None:
        centres = [box.centre_m for box in scenario.obstacles]
        axes = [np.diag(box.size_m) for box in scenario.obstacles]
        colours = [highlighted(theme.obstacle, Item("obstacles", i), active, theme) for i in range(len(centres))]
        for i, panel in enumerate(scenario.irs):
            surface = surface_of(scenario, panel)
            (width, height) = drawn_size_m(scenario, panel)
            rim = 0.2 if Item("irs", i) in active else 0.1
            centres.append(tuple(surface.centre + 0.045 * surface.normal))
            axes.append(np.array([surface.right * (width + rim), UP * (height + rim), surface.normal * 0.09]))
            colours.append(highlighted(theme.irs, Item("irs", i), active, theme))
        self._boxes.place(np.array(centres), np.reshape(axes, (-1, 3, 3)), colours)
        colour = highlighted(theme.text, Item("base_station"), active, theme)
        self._station.place(np.array(scenario.base_station.position_m), np.full((1, 3), 1.25), colour)

    def draw_zones(self, scenario: Scenario, theme: Theme, active: set[Item], filled: bool) -> None:
        """Heights of a few millimetres set what covers what: zones, then the grid, then the zones' borders."""
        users = len(scenario.users)
        lift = 0.002 * grid_spacing_m(scenario)
        ranges = np.array([scenario.zone_of(user) for user in scenario.users])
        corners = np.empty((users, 4, 3))
        corners[..., 0], corners[..., 1] = ranges[:, 0, (0, 1, 1, 0)], ranges[:, 1, (0, 0, 1, 1)]
        corners[..., 2] = lift * (1 + np.arange(users)[:, None] / users / 2)
        chosen = [Item("users", n) in active for n in range(users)]
        borders = ribbons(*edges_of(corners + 2 * lift * UP), np.repeat(np.where(chosen, 0.07, 0.05), 4), UP)
        fills = [mixed(theme.floor, theme.user(n), 0.2 if on else 0.09) for n, on in enumerate(chosen)]
        rims = [mixed(theme.floor, theme.user(n), 0.9 if on else 0.45) for n, on in enumerate(chosen)]
        quads = np.concatenate((corners, borders))
        colours = np.concatenate((fills, np.repeat(rims, 4, 0)))
        self._zones.show(quads[0 if filled else users :], colours[0 if filled else users :])

    def draw_phases(self, scenario: Scenario, theme: Theme, phases: np.ndarray | None) -> None:
        quads = [np.zeros((0, 4, 3))]
        colours = [np.zeros((0, 4))]
        first = 0
        for panel in scenario.irs:
            surface = surface_of(scenario, panel)
            (width, height) = drawn_size_m(scenario, panel)
            own = np.zeros(panel.elements) if phases is None else phases[first : first + panel.elements]
            rows, columns, _ = (shades := phase_colours(panel, own)).shape
            row, column = np.divmod(np.arange(rows * columns), columns)
            across = surface.right * width / columns
            down = -UP * height / rows
            centres = np.outer(column - (columns - 1) / 2, across) + np.outer(row - (rows - 1) / 2, down)
            cell = SQUARE.points[:, :2] @ np.array([across, down]) + surface.centre + 0.1 * surface.normal
            quads.append(centres[:, None] + cell)
            colours.append(np.tile(rgba(theme.wall), (len(row), 1)) if phases is None else shades.reshape(-1, 4))
            first += panel.elements
        self._cells.show(np.concatenate(quads), np.concatenate(colours))
