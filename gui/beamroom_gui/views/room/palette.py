"""The colour of each shape in the window, which the 3D room and the flat plan share."""

from functools import cache
from typing import NamedTuple

from PySide6.QtGui import QColor

from beamroom.plotting.looks import Inks, colour_of_solid
from beamroom.plotting.patches import Patches
from beamroom.plotting.plate_patches import plan_sign
from beamroom.plotting.shapes import Area, Box, Line, Person, Plate, Role, Shape
from beamroom.scenario.items import Item
from beamroom_gui.widgets.theme import Theme, blend

Rgba = tuple[int, int, int, int]

_LIT = 0.55  # how far what is selected goes towards the accent
_GREYED = 0.7  # how far a user in outage goes towards grey
_WAITING = 0.72  # how far a user whom the turn on show does not serve goes towards the floor
_GRID = 0.06  # how far the grid goes from the floor towards the text
_PLUMB_SHADE = 0.25  # from the walls' colour towards the text's
_FADED_FOR_OTHERS = 0.45  # how far the links of other users than the selected one go towards the walls
_FADED_BY_IRS = 0.1
_SWELLING = 1.18  # of a person who is selected


class Tint(NamedTuple):
    """How strongly an area's colour shows on the floor, from 0 to 1."""

    fill: float
    border: float


@cache
def mixed(colour: str, towards: str, fraction: float) -> Rgba:
    value = blend(colour, towards, fraction)
    return value.red(), value.green(), value.blue(), 255


def rgba(colour: str) -> Rgba:
    return mixed(colour, colour, 0)


class Palette(NamedTuple):
    theme: Theme
    active: set[Item]  # selected, or under the pointer
    selected_user: int | None

    @property
    def inks(self) -> Inks:
        theme = self.theme
        return Inks(backdrop=theme.backdrop, floor=theme.floor, wall=theme.wall, text=theme.text)

    def is_active(self, shape: Shape) -> bool:
        return shape.item in self.active

    def plain(self, shape: Shape) -> str:
        """The theme's colour for the shape's role."""
        if shape.station is not None:
            return self.theme.station(shape.station)
        match shape.role:
            case Role.USER | Role.ZONE | Role.TRACK:
                return self.theme.user(shape.user or 0)
            case Role.IRS:
                return self.theme.irs
            case Role.COMMON:
                return self.theme.muted
            case Role.OBSTACLE:
                return colour_of_solid(shape.material if isinstance(shape, Box) else None, self.theme.obstacle)
            case Role.STATION:
                return self.theme.text
            case Role.PLUMB:
                return blend(self.theme.wall, self.theme.text, _PLUMB_SHADE).name()
            case Role.WALL:
                return self.theme.wall
            case Role.FLOOR:
                return self.theme.floor

    def fixture(self, shape: Shape) -> Rgba:
        """The colour of a box or a plate, which lights up while it is active."""
        return mixed(self.plain(shape), self.theme.accent, _LIT if self.is_active(shape) else 0)

    def sign(self, plate: Plate, pixel_m: float) -> list[Patches]:
        """The layers that stand for a plate on a plan."""
        return plan_sign(plate, QColor(*self.fixture(plate)).name(), self.theme.text, pixel_m)

    def grid(self, floor: Shape) -> Rgba:
        return mixed(self.plain(floor), self.theme.text, _GRID)

    def tint(self, area: Area) -> Tint:
        return Tint(fill=0.2, border=0.9) if self.is_active(area) else Tint(fill=0.09, border=0.45)

    def person(self, person: Person) -> Rgba:
        if person.is_waiting:
            return mixed(self.plain(person), self.theme.floor, _WAITING)
        return mixed(self.plain(person), self.theme.obstacle, _GREYED if person.in_outage else 0)

    def swelling(self, person: Person) -> float:
        """The factor on a person's width. They grow while active, as their colour says who they are."""
        return _SWELLING if self.is_active(person) else 1.0

    def line(self, line: Line) -> Rgba:
        faded = 0.0
        if line.user is not None:
            if self.selected_user not in (None, line.user):
                faded += _FADED_FOR_OTHERS
            if line.role is Role.IRS:
                faded += _FADED_BY_IRS
        return mixed(self.plain(line), self.theme.wall, faded)
