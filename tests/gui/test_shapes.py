"""The window's two renderers draw whatever the list of shapes holds."""

import numpy as np
import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QVBoxLayout, QWidget

from beamroom.plotting.camera import Camera
from beamroom.scenario import load_scenario
from beamroom.simulation.scene import Scene
from beamroom_gui.views.room.flat import FlatStage
from beamroom_gui.views.room.labels import tags_for
from beamroom_gui.views.room.solid import SolidStage
from beamroom_gui.views.room.stage import Sight
from beamroom_gui.widgets.theme import DARK
from toy_things import SPOT, TOYS, add_toy, assert_drawn_at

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


def drawn(stage, camera):
    stage.draw(SIGHT, camera)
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
    assert {"Sign, lit", "Base station, 2 × 3"} <= {tag.text for tag in tags_for(stage.shapes, SIGHT, camera)}
