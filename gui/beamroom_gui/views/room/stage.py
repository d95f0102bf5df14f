"""What a drawing of the room is given, and must provide. There is one in 3D, and a flat one that needs no OpenGL."""

from collections.abc import Collection
from typing import NamedTuple, Protocol

import numpy as np
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from beamroom.plotting.camera import Camera
from beamroom.plotting.looks import is_crowd
from beamroom.plotting.shapes import Moment, Person, Shape, ShapeMaker
from beamroom.plotting.turns import turns_of
from beamroom.scenario.items import Item
from beamroom.scenario.poses import Poses
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import Scene
from beamroom_gui.views.room.heat import Heat
from beamroom_gui.views.room.palette import Palette
from beamroom_gui.widgets.theme import Theme


class Sight(NamedTuple):
    """All that one picture of the room shows, but for the camera."""

    scene: Scene
    poses: Poses
    frame: Frame | None
    turn: int | None  # of the frame; None is all of them
    theme: Theme
    active: set[Item]  # selected, or under the pointer
    selected_user: int | None
    heat: Heat | None
    still: bool  # nothing is moving, so there is time to draw it well

    @property
    def moment(self) -> Moment:
        return Moment(self.scene.scenario, self.poses, self.frame, self.turn, self.scene.movement.replays)

    @property
    def singled_out(self) -> Collection[int]:
        """Who has a tag, a zone, links and a gaze. In a crowd, who is active, in a handover or in the chosen turn."""
        users = len(self.poses.head_m)
        if not is_crowd(users):
            return range(users)
        active = {item.number for item in self.active if item.kind == "users"}
        if self.frame and (network := self.frame.links.network):
            active.update(np.flatnonzero(network.in_handover).tolist())
        if self.frame is None or self.turn is None:
            return active
        turns = turns_of(self.frame)
        served = turns.serves[self.turn]
        return active.union(np.flatnonzero(turns.has_beam[self.turn] if is_crowd(served.sum()) else served).tolist())

    def shapes(self, maker: ShapeMaker) -> list[Shape]:
        """The moment's shapes, of which those who are not singled out have only their person."""
        singled_out = self.singled_out
        return [
            shape
            for shape in maker.shapes(self.moment)
            if shape.user is None or shape.user in singled_out or isinstance(shape, Person)
        ]

    @property
    def palette(self) -> Palette:
        return Palette(self.theme, self.active, self.selected_user)


class Stage(Protocol):
    shapes: list[Shape]  # those that were drawn last

    @property
    def canvas(self) -> QWidget: ...
    def draw(self, sight: Sight, camera: Camera) -> None: ...
    def image(self, across: int = 1, row: int = 0, column: int = 0) -> QImage:
        """What was drawn last, or one tile of it, enlarged to the canvas's size."""
