"""The list of shapes, and the two renderers in matplotlib. The window's two are in gui/test_shapes.py."""

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from beamroom.plotting.camera import Camera
from beamroom.plotting.perspective import Perspective
from beamroom.plotting.plan import draw_plan
from beamroom.plotting.shapes import Area, Box, Line, Moment, Person, Plate, Role, ShapeMaker, of_form
from beamroom.scenario import edited, load_scenario
from beamroom.scenario.items import Item
from beamroom.scenario.moving import moved
from beamroom.simulation.frames import simulate
from beamroom.simulation.scene import Scene
from beamroom.solvers.settings import Settings
from beamroom.video.sphere import to_vectors
from toy_things import SPOT, TOYS, add_toy, assert_drawn_at

ARENA = load_scenario("arena")


@pytest.fixture(scope="module")
def frame():
    return simulate(Scene(edited(ARENA, {"audience.heading_deg": 40})), 3, Settings(effort="preview"))


def pixels_of(figure):
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.array(canvas.buffer_rgba())


def perspective(frame):
    """The picture, and the pixel of the toys' spot."""
    figure = Figure((8, 5), dpi=72)
    camera = Camera()
    Perspective(figure.add_axes((0, 0, 1, 1)), frame.scene.scenario, camera).show(frame)
    return pixels_of(figure), camera.project(SPOT)[0]


def plan(frame):
    figure = Figure((8, 5), dpi=72)
    axes = figure.add_axes((0.1, 0.1, 0.6, 0.8))
    draw_plan(axes, frame.scene.scenario)
    pixels = pixels_of(figure)
    x, y = axes.transData.transform(SPOT[:2])
    return pixels, (x, len(pixels) - y)


@pytest.mark.slow
@pytest.mark.parametrize("renderer", [perspective, plan])
@pytest.mark.parametrize("form", TOYS)
def test_a_new_kind_of_thing_is_drawn_with_no_change_to_the_renderer(monkeypatch, frame, renderer, form):
    before, _ = renderer(frame)
    add_toy(monkeypatch, TOYS[form])
    after, pixel = renderer(frame)
    assert_drawn_at(before, after, pixel)


def test_a_new_kind_of_thing_joins_the_legend_of_the_plan(monkeypatch):
    add_toy(monkeypatch, TOYS["plate"])
    axes = Figure().add_subplot()
    draw_plan(axes, ARENA)
    assert [text.get_text() for text in axes.get_legend().get_texts()] == [
        "user",
        "IRS",
        "base station,\n2 × 4",
        "sign",
    ]


def test_a_drag_makes_again_only_the_shapes_that_it_moves(frame):
    maker = ShapeMaker()
    before = maker.shapes(Moment(ARENA, frame.poses, frame))
    dragged = moved(ARENA, Item("obstacles", 0), (4, 6, 1.75), 0)
    after = maker.shapes(Moment(dragged, frame.poses, frame))
    fresh = [shape for shape in after if shape not in before]
    assert fresh == [*of_form(after, Area), *of_form(after, Box)]  # it cuts the zones
    assert fresh[-1].centre.tolist() == [4, 6, 1.75]


def test_a_panel_is_drawn_again_when_the_carrier_changes_its_size():
    maker = ShapeMaker()
    before, _ = of_form(maker.shapes(Moment.as_placed(ARENA)), Plate)
    after, _ = of_form(maker.shapes(Moment.as_placed(edited(ARENA, {"radio.carrier_ghz": 30}))), Plate)
    assert before.remark == "really 16 × 16 cm"
    assert after.remark == "really 32 × 32 cm"


def test_people_face_as_the_channels_have_them_and_each_has_a_direct_link(frame):
    shapes = ShapeMaker().shapes(Moment(frame.scene.scenario, frame.poses, frame))
    gazes = [to_vectors(person.azimuth_deg, person.elevation_deg) for person in of_form(shapes, Person)]
    np.testing.assert_allclose(gazes, frame.scene.facing(frame.poses.gaze_deg))
    direct = [line.end for line in of_form(shapes, Line) if line.role is Role.USER]
    np.testing.assert_array_equal(direct, frame.poses.head_m)
