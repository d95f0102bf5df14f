"""Simple solids, and batches of them that move by rewriting their points in place."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pyvista as pv
from vtkmodules.vtkRenderingCore import vtkActor, vtkPolyDataMapper

from beamroom_gui.widgets.theme import blend


class Solid(NamedTuple):
    points: np.ndarray  # (V, 3)
    quads: np.ndarray  # (F, 4), anticlockwise from outside


def turned(profile: list[tuple[float, float]], sides: int) -> Solid:
    """Spin (radius, height) pairs, from the bottom up, round the z axis."""
    angle = np.arange(sides) * 2 * np.pi / sides
    points = np.array([(r * np.cos(a), r * np.sin(a), z) for r, z in profile for a in angle])
    ring, side = np.divmod(np.arange((len(profile) - 1) * sides), sides)
    here = ring * sides + side
    beside = ring * sides + (side + 1) % sides
    return Solid(points, np.column_stack((here, beside, beside + sides, here + sides)))


def ball(radius: float) -> Solid:
    return turned([(radius * np.sin(a), -radius * np.cos(a)) for a in np.linspace(0, np.pi, 7)], 12)


BOX = Solid(
    np.indices((2, 2, 2)).reshape(3, -1).T - 0.5,
    np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]),
)
SQUARE = Solid(np.array([(-0.5, -0.5, 0), (0.5, -0.5, 0), (0.5, 0.5, 0), (-0.5, 0.5, 0)]), np.array([(0, 1, 2, 3)]))


@cache
def mixed(colour: str, towards: str, fraction: float) -> tuple[int, int, int, int]:
    value = blend(colour, towards, fraction)
    return value.red(), value.green(), value.blue(), 255


def rgba(colour: str) -> tuple[int, int, int, int]:
    return mixed(colour, colour, 0)


class Batch:
    """Copies of one solid in one actor. Adding an actor costs far more than moving its points."""

    def __init__(self, plotter: Any, solid: Solid, lit: bool = True, see_through: bool = False) -> None:
        self.solid = solid
        self._count = 0
        self._mesh = pv.PolyData()
        mapper = vtkPolyDataMapper()
        mapper.SetInputData(self._mesh)
        mapper.SetColorModeToDirectScalars()
        self._actor = vtkActor()
        self._actor.SetMapper(mapper)
        self._actor.SetForceTranslucent(see_through)
        self._actor.SetForceOpaque(not see_through)
        look = self._actor.GetProperty()
        look.SetLighting(lit)
        look.SetAmbient(0.55 * lit)
        look.SetDiffuse(0.5 if lit else 1)
        self.look = look
        plotter.renderer.AddActor(self._actor)

    def show(self, points: np.ndarray, colours: Any) -> None:
        """points: (copies, V, 3). colours: RGBA for all, for each copy, or for each point."""
        count = len(points)
        size = len(self.solid.points)
        self._actor.SetVisibility(count > 0)
        if not count:
            return
        if count != self._count:
            quads = (self.solid.quads + size * np.arange(count)[:, None, None]).reshape(-1, 4)
            self._mesh.copy_from(pv.PolyData.from_regular_faces(np.zeros((count * size, 3), np.float32), quads))
            self._mesh.point_data["colour"] = np.zeros((count * size, 4), np.uint8)
            self._mesh.set_active_scalars("colour")
            self._points = np.asarray(self._mesh.points).reshape(count, size, 3)
            self._colours = np.asarray(self._mesh.point_data["colour"]).reshape(count, size, 4)
            self._count = count
        colours = np.asarray(colours, np.uint8)
        self._points[:] = points
        self._colours[:] = colours[:, None] if colours.ndim == 2 else colours
        self._mesh.GetPoints().Modified()
        self._mesh.GetPointData().GetScalars().Modified()

    def place(self, centres: np.ndarray, axes: np.ndarray, colours: Any) -> None:
        """axes: (copies, 3) scales, or (copies, 3, 3) rows that the solid's x, y and z become."""
        shapes = self.solid.points * axes[:, None] if axes.ndim == 2 else self.solid.points @ axes
        self.show(np.reshape(centres, (-1, 1, 3)) + shapes, colours)


def ribbons(starts: np.ndarray, ends: np.ndarray, widths: np.ndarray | float, towards: np.ndarray) -> np.ndarray:
    """(n, 4, 3): a flat strip along each segment, turned to face the direction `towards` (3,) or (n, 3)."""
    aside = np.cross(ends - starts, towards)
    aside *= np.reshape(widths, (-1, 1)) / 2 / (np.linalg.norm(aside, axis=1, keepdims=True) + 1e-12)
    return np.stack((starts + aside, ends + aside, ends - aside, starts - aside), 1)
