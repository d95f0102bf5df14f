"""The shape of the room: its outline, its walls, and what is inside it."""

from beamroom.geometry.cuboid import Cuboid
from beamroom.geometry.mount import Mount, mount_facing
from beamroom.geometry.room import Bounds, Geometry, Piece
from beamroom.geometry.wall import UP, Slab, Wall

__all__ = ["UP", "Bounds", "Cuboid", "Geometry", "Mount", "Piece", "Slab", "Wall", "mount_facing"]
