"""Maps, spots and reports in rooms with an outline and partitions."""

import numpy as np
import pytest

from beamroom import open_scene, play
from beamroom.benchmarks.plans import office_plan
from beamroom.geometry.cells import floor_centres
from beamroom.planning.decision import Decision
from beamroom.planning.draws import Design, scored
from beamroom.planning.floor import floor_maps
from beamroom.planning.options import AS_IT_IS, HARDWARE, Offer, Option
from beamroom.planning.question import Question
from beamroom.planning.report.words import words_of
from beamroom.planning.spots import free_spots
from beamroom.scenario import ONE_TURN_ONE_BAND, edited, load_scenario
from beamroom.scenario.items import Item
from beamroom.scenario.solids import enclosure_notes
from beamroom.solvers.settings import Settings

VENUE = edited(load_scenario("venue"), ONE_TURN_ONE_BAND | {"irs.0.rows": 16})


def mounts_tried(scenario):
    _, rooms = free_spots(scenario, Item("irs"))
    assert not any(map(enclosure_notes, rooms))
    mounts = [room.panel_mount(room.irs[0]) for room in rooms]
    return np.array([mount.centre for mount in mounts]), np.array([mount.normal for mount in mounts])


def test_a_map_is_blank_outside_and_in_a_pillar_but_not_over_a_counter():
    scenario = edited(VENUE, {"obstacles.0.size_m": (2, 2, 3.2), "obstacles.0.centre_m": (10, 2, 1.6)})
    found = next(filter(None, floor_maps(next(play(scenario, 1)), "snr"))).decibels
    x, y = np.moveaxis(floor_centres(scenario.geometry, found.shape), 2, 0)
    np.testing.assert_array_equal(np.isnan(found), ((x > 8) & (y > 6)) | ((abs(x - 10) < 1) & (abs(y - 2) < 1)))


def test_a_panel_is_tried_on_both_faces_of_a_partition_and_on_no_window():
    centres, normals = mounts_tried(VENUE)
    x, y, z = centres.T
    assert set(normals[abs(x - 3.5) < 0.02, 0]) == {-1, 1}
    assert ((x == 8) & (y > 6)).any()
    assert not ((y == 0) & (x > 8) & (x < 10) & (z > 0.9) & (z < 2.4)).any()
    assert not normals[:, 2].any()


def test_a_low_station_has_its_panel_tried_on_the_ceiling_too():
    centres, normals = mounts_tried(edited(VENUE, {"base_station.position_m.2": 1}))
    assert 10 < (normals[:, 2] == -1).sum() == (centres[:, 2] == 3.2).sum()


def test_the_station_is_tried_only_in_the_open():
    scenario = edited(VENUE, {"obstacles.0.size_m": (2, 2, 3.2), "obstacles.0.centre_m": (10, 2, 1.6)})
    spots, rooms = free_spots(scenario, Item("base_station"))
    assert 50 < len(spots) < 70
    assert not any(map(enclosure_notes, rooms))
    np.testing.assert_allclose([room.base_station.position_m for room in rooms], [s.centre for s in spots], atol=0.05)


def test_a_large_plan_has_few_spots_and_they_face_the_station():
    plan = office_plan(200)
    centres, normals = mounts_tried(plan)
    assert 100 < len(centres) <= 192
    assert (((plan.base_station.position_m - centres) * normals).sum(1) > 0).all()


@pytest.mark.parametrize(("bounces", "left_out"), [(0, "Reflections, "), (2, "Paths with more than 2 reflections, ")])
def test_the_report_describes_the_building(bounces, left_out):
    walls = ["glass", {"material": "concrete", "thickness_m": 0.3}, *["wood"] * 4]
    scenario = edited(VENUE, {"room.walls": walls, "radio.bounces": bounces})
    design = Design(open_scene(scenario), Settings(), 7)
    *_, (cell,) = scored([design], range(2))
    option = Option(Offer(AS_IT_IS), 0, scenario, dict.fromkeys(HARDWARE, cell))
    lists = words_of(Decision(design, Question(), 7, [option]), "venue").lists
    building = "132 m² within 14 x 12 x 3.2 m, with glass, concrete and wood walls, 3 partitions, 3 doors, 4 windows,"
    assert building in lists["Assumptions"][0]
    assert lists["Not evaluated"][1].startswith(left_out)
