"""The window's two renderers draw whatever the list of shapes holds."""

import numpy as np
import pytest
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QVBoxLayout, QWidget

from beamroom.plotting.camera import Camera
from beamroom.scenario import load_scenario
from beamroom.simulation.scene import Scene
from beamroom_gui.views.room.flat import FlatStage
from beamroom_gui.views.room.heat import Heat
from beamroom_gui.views.room.labels import tags_for
from beamroom_gui.views.room.solid import SolidStage
from beamroom_gui.views.room.stage import Sight
from beamroom_gui.widgets.theme import DARK
from toy_things import SPOT, TOYS, VENUE, add_toy, assert_drawn_at

SCENE = Scene(load_scenario("arena"))
SIGHT = Sight(
    SCENE, SCENE.poses(0), frame=None, turn=None, theme=DARK, active=set(), selected_user=None, heat=None, still=False
)


@pytest.fixture(params=["flat", "solid"])
def stage_and_camera(request, qtbot):
    window = QWidget()
    qtbot.addWidget(window)
    is_flat = request.param == "flat"
    stage = FlatStage(window) if is_flat else SolidStage(window, software=True)
    QVBoxLayout(window).addWidget(stage.canvas)
    window.resize(600, 400)
    with qtbot.waitExposed(window):
        window.show()
    camera = Camera(is_flat)
    camera.fit(SCENE.scenario.geometry, stage.canvas.width(), stage.canvas.height())
    yield stage, camera
    stage.canvas.close()


def drawn(stage, camera, sight=SIGHT):
    stage.draw(sight, camera)
    image = stage.image().convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)


@pytest.mark.slow
@pytest.mark.parametrize("form", TOYS)
def test_a_new_kind_of_thing_comes_and_goes_with_no_change_to_the_renderer(monkeypatch, stage_and_camera, form):
    stage, camera = stage_and_camera
    before = drawn(stage, camera)
    with monkeypatch.context() as with_toy:
        add_toy(with_toy, TOYS[form])
        after = drawn(stage, camera)
    assert_drawn_at(before, after, camera.project(SPOT)[0] * stage.canvas.devicePixelRatioF())
    np.testing.assert_array_equal(drawn(stage, camera), before)


def test_a_new_kind_of_thing_is_labelled(monkeypatch, stage_and_camera):
    stage, camera = stage_and_camera
    add_toy(monkeypatch, TOYS["plate"])
    stage.draw(SIGHT, camera)
    assert {"Sign, lit", "Base station, 2 × 4"} <= {tag.text for tag in tags_for(stage.shapes, SIGHT, camera)}


def colours_in_the_venue(stage, camera, places, heat=None):
    scene = Scene(VENUE)
    camera.fit(VENUE.geometry, stage.canvas.width(), stage.canvas.height())
    pixels = drawn(stage, camera, SIGHT._replace(scene=scene, poses=scene.poses(0), heat=heat))
    columns, rows = (camera.project(np.array(places, float))[0] * stage.canvas.devicePixelRatioF()).astype(int).T
    return [QColor(*colour) for colour in pixels[rows, columns].tolist()]


def test_the_view_from_above_is_a_floor_plan(stage_and_camera):
    stage, camera = stage_and_camera
    camera.reset(from_above=True)
    places = [(4.5, 4.5, 0), (7.5, -4.5, 0), (-5.5, 1, 0), (-1.5, 1.05, 0)]
    outside, floor, brick, doorway = colours_in_the_venue(stage, camera, places)
    assert (outside.name(), floor.name(), doorway.name()) == (DARK.backdrop, DARK.floor, DARK.floor)
    assert brick.red() > brick.blue() + 50


def test_a_floor_map_stops_at_the_outline_and_is_blank_where_it_has_no_value(stage_and_camera):
    stage, camera = stage_and_camera
    camera.reset(from_above=True)
    values = np.ones((12, 17))
    values[7:, 8:] = values[:3, 13:16] = np.nan
    heat = Heat("", values, 0, 1)
    places = [(0.4, 4.5, 0), (8.6, 0.5, 0), (6.5, -4.5, 0), (-0.3, 5.5, 0)]
    *outside, blank, mapped = colours_in_the_venue(stage, camera, places, heat)
    assert [colour.name() for colour in (*outside, blank)] == [DARK.backdrop, DARK.backdrop, DARK.floor]
    assert mapped.getRgb() == tuple(heat.colours[0, 0])


@pytest.mark.parametrize("stage_and_camera", ["solid"], indirect=True)
def test_someone_shows_through_the_walls(stage_and_camera):
    stage, camera = stage_and_camera
    camera.orbit(40, -15)  # so that two walls come between
    [body] = colours_in_the_venue(stage, camera, [(3, -1, 0.9)])
    assert body.hue() == pytest.approx(QColor(DARK.user(1)).hue(), abs=15)
    assert body.saturation() > 100
