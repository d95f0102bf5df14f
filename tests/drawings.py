"""Floor plans for the importer's tests, drawn as CAD programs do."""

import ezdxf
import shapely

UNIT_CODES = {None: 0, "in": 1, "ft": 2, "mm": 4, "cm": 5, "m": 6}

# The centre lines and thicknesses of an L-shaped flat. It has a door in its south wall, and one in its partition.
FLAT = [
    ([(3, 0), (10, 0), (10, 4), (6, 4), (6, 8), (0, 8), (0, 0), (2, 0)], 0.3),
    ([(0, 5), (4, 5)], 0.1),
    ([(5, 5), (6, 5)], 0.1),
]
FLAT_EXTENT_M = (10.3, 8.3)
FLAT_LENGTH_M = 40


def new_drawing(unit="m", version="R2018"):
    document = ezdxf.new(version)
    document.header["$INSUNITS"] = UNIT_CODES[unit]
    return document


def bodies(walls):
    return [
        shapely.LineString(points).buffer(thickness / 2, cap_style="flat", join_style="mitre")
        for points, thickness in walls
    ]


def draw_faces(space, walls=FLAT, scale=1.0, layer="Walls", at=(0, 0)):
    """The walls' faces and caps, which stop at each junction."""
    for ring in shapely.get_rings(shapely.get_parts(shapely.union_all(bodies(walls)))):
        points = (shapely.get_coordinates(ring)[:-1] + at) * scale
        space.add_lwpolyline(points.tolist(), close=True, dxfattribs={"layer": layer})


def saved(document, folder, name="plan.dxf", **options):
    document.saveas(folder / name, **options)
    return folder / name


def flat_file(folder, unit="m", scale=1.0):
    document = new_drawing(unit)
    draw_faces(document.modelspace(), scale=scale)
    document.modelspace().add_circle((8 * scale, 2 * scale), 0.7 * scale, dxfattribs={"layer": "Furniture"})
    return saved(document, folder)
