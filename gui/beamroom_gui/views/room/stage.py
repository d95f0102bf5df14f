"""What a drawing of the room is given, and must provide. There is one in 3D, and a flat one that needs no OpenGL."""

from typing import NamedTuple, Protocol

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from beamroom.plotting.camera import Camera
from beamroom.plotting.shapes import Moment, Shape
from beamroom.scenario.moving import Item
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
        return Moment(self.scene.scenario, self.poses, self.frame, self.turn)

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
