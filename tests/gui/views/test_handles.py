"""Picking and dragging in a room that is not a box, without a window."""

import numpy as np
import pytest

from beamroom.plotting.camera import Camera
from beamroom.scenario.items import Item
from beamroom.scenario.moving import moved
from beamroom_gui.views.room.handles import Drag, pick
from toy_things import VENUE

HEADS = np.array([user.position_m for user in VENUE.users])


def camera_at(azimuth_deg=60, elevation_deg=35):
    camera = Camera()
    camera.fit(VENUE.geometry, 900, 600)
    camera.azimuth, camera.elevation = azimuth_deg, elevation_deg
    return camera


def dragged(number, camera, *places):
    """The panel's mount, after the pointer has gone through these places in short steps."""
    scenario = VENUE
    item = Item("irs", number)
    start = np.array(scenario.irs[number].position_m)
    pixels, _ = camera.project(np.array([start, *places]))
    drag = Drag(item, start, start, pixels[0])
    for pixel in np.linspace(pixels[:-1], pixels[1:], 6, axis=1).reshape(-1, 2):
        scenario = moved(scenario, item, tuple(drag.target(camera, scenario, pixel).tolist()), 0)
    return scenario.panel_mount(scenario.irs[number])


def test_a_turned_obstacle_is_picked_where_it_is_drawn():
    camera = camera_at(-90, 90)
    on_it, beside_it = camera.project(np.array([(1.9, -3.1, 1), (2.3, -4, 1)]))[0]
    assert pick(camera, VENUE, HEADS, on_it).item == Item("obstacles")
    assert pick(camera, VENUE, HEADS, beside_it) is None


@pytest.mark.parametrize("azimuth_deg", [60, -60])
def test_a_panel_keeps_its_side_of_a_partition_from_whichever_side_it_is_seen(azimuth_deg):
    mount = dragged(0, camera_at(azimuth_deg), (-6, 1, 1.5))
    assert mount.centre == pytest.approx((-6, 1.1, 1.5), abs=0.02)
    assert mount.normal == pytest.approx((0, 1, 0))


def test_a_panel_that_comes_to_a_partition_takes_the_side_in_view():
    mount = dragged(2, camera_at(-45), (-7, -6, 2.5), (-8, -5, 2.5), (-8, 0.8, 2), (-6, 1, 2))
    assert mount.centre == pytest.approx((-6, 0.9, 2), abs=0.02)
    assert mount.normal == pytest.approx((0, -1, 0))


def test_a_panel_slides_on_to_a_slanted_wall():
    mount = dragged(2, camera_at(150), (8.8, -6, 2), (8, -2.5, 1.5))
    assert mount.centre == pytest.approx((8, -2.5, 1.5), abs=0.02)
    assert mount.normal == pytest.approx(VENUE.geometry.walls[1].normal)


def test_from_above_a_panel_crosses_to_the_other_side_of_a_partition():
    assert dragged(0, camera_at(-90, 90), (-5, 0.6, 2)).normal == pytest.approx((0, -1, 0))


def test_a_panel_on_the_ceiling_slides_over_it():
    mount = dragged(1, camera_at(), (-3, 4, 3))
    assert mount.centre == pytest.approx((-3, 4, 3), abs=0.02)
    assert mount.normal == pytest.approx((0, 0, -1))
