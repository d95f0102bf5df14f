"""The shape of the room: its outline, its walls, and what is inside it."""

from beamroom.geometry.room import Bounds, Geometry, box_geometry
from beamroom.geometry.wall import UP, Wall

__all__ = ["UP", "Bounds", "Geometry", "Wall", "box_geometry"]
