"""All the walls in 3D, in two actors: one that is opaque, and one that is seen through."""

from typing import Any

from beamroom.geometry import UP
from beamroom.plotting.looks import Inks
from beamroom.plotting.shapes import Walls
from beamroom.plotting.wall_patches import backdrop_faces, plan_layers, see_through_faces
from beamroom_gui.views.room.meshes import SQUARE, Batch

# In grid spacings. The walls' plan lies over all else that is on the floor.
_PLAN_LIFT = 0.012
_LAYER_LIFT = 0.001


class WallBatches:
    def __init__(self, plotter: Any) -> None:
        self._opaque = Batch(plotter, SQUARE, lit=False)
        self._see_through = Batch(plotter, SQUARE, lit=False, see_through=True)
        for batch in (self._opaque, self._see_through):
            batch.look.BackfaceCullingOn()  # the outline's walls face inwards, so the near ones vanish

    def draw(self, shapes: list[Walls], inks: Inks, spacing_m: float, pixel_m: float, as_plan: bool) -> None:
        opaque = []
        see_through = []
        for walls in shapes:
            for number, layer in enumerate(plan_layers(walls, inks, pixel_m)):
                lift_m = (_PLAN_LIFT + number * _LAYER_LIFT) * spacing_m
                opaque.append(layer.moved(lift_m * UP))
            if not as_plan:
                opaque.append(backdrop_faces(walls, inks))
                see_through.append(see_through_faces(walls, inks, pixel_m))
        self._opaque.show_patches(opaque)
        self._see_through.show_patches(see_through)
