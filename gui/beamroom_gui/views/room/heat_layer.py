"""A map's colours on the floor, the walls or the ceiling of the 3D room."""

from typing import Any

import numpy as np
import pyvista as pv

from beamroom.geometry import Geometry
from beamroom_gui.views.room.heat import Heat
from beamroom_gui.views.room.meshes import SQUARE, Batch

_CEILING_RGBA_CAP = (255, 255, 255, 190)  # the room shows through a map on the ceiling


class HeatLayer:
    """Draws a map. The floor's is one textured square, since ten thousand would slow every frame."""

    def __init__(self, plotter: Any) -> None:
        self._square = pv.PolyData.from_regular_faces(SQUARE.points + np.array((0.5, 0.5, 0)), SQUARE.quads)
        self._square.active_texture_coordinates = self._square.points[:, :2]
        self._floor = pv.Actor(pv.DataSetMapper(self._square))
        self._floor.prop.lighting = False
        self._floor.prop.color = "white"
        plotter.renderer.AddActor(self._floor)
        self._walls = Batch(plotter, SQUARE, lit=False)
        self._ceiling = Batch(plotter, SQUARE, lit=False, see_through=True)
        self._walls.look.BackfaceCullingOn()

    def draw(self, heat: Heat | None, geometry: Geometry, lift_m: float) -> None:
        self._floor.visibility = heat is not None and heat.cells is None
        for batch in (self._walls, self._ceiling):
            batch.show(np.zeros((0, 4, 3)), None)
        if heat is None:
            return
        if heat.cells is None:
            self._floor.texture = pv.Texture(np.ascontiguousarray(heat.colours[::-1, :, :3]))
            self._floor.texture.interpolate = True
            self._floor.texture.repeat = False
            self._floor.texture.SetEdgeClamp(True)
            self._floor.scale = (*geometry.size_m[:2], 1)
            self._floor.position = (*geometry.bounds.low_m[:2], lift_m)
        elif heat.see_through:
            self._ceiling.show(heat.cells, np.minimum(heat.colours, _CEILING_RGBA_CAP))
        else:
            self._walls.show(heat.cells, heat.colours)
