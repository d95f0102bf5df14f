"""What a drawing of the room is given, and must provide. There is one in 3D, and a flat one that needs no OpenGL."""

from typing import NamedTuple, Protocol

import numpy as np
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from beamroom.plotting.camera import Camera
from beamroom.scenario.moving import Item
from beamroom.scenario.poses import Poses
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import Scene
from beamroom_gui.views.room.heat import Heat
from beamroom_gui.widgets.theme import Theme


class Sight(NamedTuple):
    scene: Scene
    poses: Poses
    frame: Frame | None
    theme: Theme
    active: set[Item]  # selected, or under the pointer
    selected_user: int | None
    heat: Heat | None
    still: bool

    @property
    def served(self) -> np.ndarray | None:
        return self.frame.metrics.served if self.frame else None


class Stage(Protocol):
    @property
    def canvas(self) -> QWidget: ...
    def draw(self, sight: Sight, camera: Camera) -> None: ...
    def image(self, across: int = 1, row: int = 0, column: int = 0) -> QImage:
        """What was drawn last, or one tile of it, enlarged to the canvas's size."""
