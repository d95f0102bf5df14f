"""Simple solids, and batches of them that move by rewriting their points in place."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyvista as pv
from vtkmodules.vtkRenderingCore import vtkActor, vtkPolyDataMapper

from beamroom.geometry.cuboid import UNIT_SQUARE
from beamroom.plotting.patches import Patches, joined
from beamroom.plotting.shapes.forms import CUBE_CORNERS, CUBE_FACES

_AMBIENT = 0.55  # the light on a lit solid
_DIFFUSE = 0.5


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


BOX = Solid(CUBE_CORNERS, CUBE_FACES)
SQUARE = Solid(np.column_stack((UNIT_SQUARE, np.zeros(4))), np.array([(0, 1, 2, 3)]))


class Batch:
    """Copies of one solid in one actor. Adding an actor costs far more than moving its points."""

    def __init__(self, plotter: Any, solid: Solid, lit: bool = True, see_through: bool = False) -> None:
        self.solid = solid
        self._count = 0
        self._mesh = pv.PolyData()
        self._points: np.ndarray = np.zeros(0)
        self._colours: np.ndarray = np.zeros(0)
        mapper = vtkPolyDataMapper()
        mapper.SetInputData(self._mesh)
        mapper.SetColorModeToDirectScalars()
        self._actor = vtkActor()
        self._actor.SetMapper(mapper)
        self._actor.SetForceTranslucent(see_through)
        self._actor.SetForceOpaque(not see_through)
        look = self._actor.GetProperty()
        look.SetLighting(lit)
        look.SetAmbient(_AMBIENT if lit else 0)
        look.SetDiffuse(_DIFFUSE if lit else 1)
        self.look = look
        plotter.renderer.AddActor(self._actor)

    def show(self, points: np.ndarray, colours: Any) -> None:
        """Show copies with these points (copies, V, 3). Colours are RGBA: for all, each copy, or each point."""
        count = len(points)
        self._actor.SetVisibility(count > 0)
        if not count:
            return
        if count != self._count:
            self._resize(count)
        colours = np.asarray(colours, np.uint8)
        self._points[:] = points
        self._colours[:] = colours[:, None] if colours.ndim == 2 else colours
        self._mesh.GetPoints().Modified()
        self._mesh.GetPointData().GetScalars().Modified()

    def show_patches(self, layers: Sequence[Patches]) -> None:
        """Show these, in a batch of squares."""
        patches = joined(layers)
        self.show(patches.corners, patches.bytes)

    def _resize(self, count: int) -> None:
        """Make a mesh for `count` copies, and keep views of its points and colours to write into."""
        size = len(self.solid.points)
        quads = (self.solid.quads + size * np.arange(count)[:, None, None]).reshape(-1, 4)
        self._mesh.copy_from(pv.PolyData.from_regular_faces(np.zeros((count * size, 3), np.float32), quads))
        self._mesh.point_data["colour"] = np.zeros((count * size, 4), np.uint8)
        self._mesh.set_active_scalars("colour")
        self._points = np.asarray(self._mesh.points).reshape(count, size, 3)
        self._colours = np.asarray(self._mesh.point_data["colour"]).reshape(count, size, 4)
        self._count = count

    def place(self, centres: np.ndarray, axes: np.ndarray, colours: Any) -> None:
        """Show a copy at each centre. `axes` are scales (copies, 3), or what x, y and z become (copies, 3, 3)."""
        shapes = self.solid.points * axes[:, None] if axes.ndim == 2 else self.solid.points @ axes
        self.show(np.reshape(centres, (-1, 1, 3)) + shapes, colours)
