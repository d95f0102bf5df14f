"""What is in the room, as one list of shapes. Every picture of the room is drawn from it."""

from beamroom.plotting.shapes.forms import Area, Box, Floor, Line, Person, Plate, Role, Shape, Walls, of_form
from beamroom.plotting.shapes.listing import ShapeMaker
from beamroom.plotting.shapes.thing import Moment, Thing

__all__ = [
    "Area",
    "Box",
    "Floor",
    "Line",
    "Moment",
    "Person",
    "Plate",
    "Role",
    "Shape",
    "ShapeMaker",
    "Thing",
    "Walls",
    "of_form",
]
