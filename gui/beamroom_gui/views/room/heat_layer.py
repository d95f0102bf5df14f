"""A map's colours on the floor, the walls or the ceiling of the 3D room."""

from typing import Any

import numpy as np
import pyvista as pv

from beamroom.geometry import UP, Geometry
from beamroom.plotting.shapes import Floor
from beamroom_gui.views.room.heat import Heat, is_level
from beamroom_gui.views.room.meshes import SQUARE, Batch
from beamroom_gui.views.room.palette import Rgba

_CEILING_RGBA_CAP = (255, 255, 255, 190)  # the room shows through a map on the ceiling


class HeatLayer:
    """Draws a map. The floor's is a texture, since ten thousand squares would slow every frame."""

    def __init__(self, plotter: Any) -> None:
        self._ground = pv.PolyData()
        self._floor = pv.Actor(pv.DataSetMapper(self._ground))
        self._floor.prop.lighting = False
        self._floor.prop.color = "white"
        plotter.renderer.AddActor(self._floor)
        self._walls = Batch(plotter, SQUARE, lit=False)
        self._ceiling = Batch(plotter, SQUARE, lit=False, see_through=True)
        self._walls.look.BackfaceCullingOn()

    def draw(self, heat: Heat | None, floor: Floor, geometry: Geometry, blank: Rgba, lift_m: float) -> None:
        self._floor.visibility = heat is not None and heat.cells is None
        for batch in (self._walls, self._ceiling):
            batch.show(np.zeros((0, 4, 3)), None)
        if heat is None:
            return
        if heat.cells is None:
            corners = floor.quads.reshape(-1, 3)
            self._ground.copy_from(pv.PolyData.from_regular_faces(corners, np.arange(len(corners)).reshape(-1, 4)))
            self._ground.active_texture_coordinates = ((corners - geometry.bounds.low_m) / geometry.size_m)[:, :2]
            self._floor.texture = pv.Texture(np.ascontiguousarray(heat.floor_colours(geometry, blank)[::-1, :, :3]))
            self._floor.texture.interpolate = True
            self._floor.texture.repeat = False
            self._floor.texture.SetEdgeClamp(True)
            self._floor.position = (0, 0, lift_m)
        else:
            is_overhead = is_level(heat.cells) & (heat.cells[:, 0, 2] > 0)
            self._ceiling.show(heat.cells[is_overhead], np.minimum(heat.colours[is_overhead], _CEILING_RGBA_CAP))
            self._walls.show(heat.cells[~is_overhead] + lift_m * UP, heat.colours[~is_overhead])
