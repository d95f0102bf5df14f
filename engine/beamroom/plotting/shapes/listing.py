"""The kinds of thing that a room has. A new kind is a file beside this one, and a line in `THINGS`."""

from collections.abc import Sequence

from beamroom.plotting.shapes import floor, links, obstacles, panels, people, station, tracks, walls, zones
from beamroom.plotting.shapes.forms import Shape
from beamroom.plotting.shapes.thing import Moment, Thing

THINGS = [
    floor.FLOOR,
    walls.WALLS,
    zones.ZONES,
    tracks.TRACKS,
    obstacles.OBSTACLES,
    panels.PANELS,
    station.STATION,
    links.LINKS,
    people.PEOPLE,
]


class ShapeMaker:
    """Lists the shapes of one moment after another. What has not changed keeps the very same shapes."""

    def __init__(self) -> None:
        self._inputs: dict[Thing, object] = {}
        self._made: dict[Thing, Sequence[Shape]] = {}

    def shapes(self, moment: Moment) -> list[Shape]:
        shapes: list[Shape] = []
        for thing in THINGS:
            inputs = thing.depends_on(moment)
            if thing not in self._made or inputs != self._inputs[thing]:
                self._made[thing] = thing.shapes(moment)
            self._inputs[thing] = inputs
            shapes += self._made[thing]
        return shapes
