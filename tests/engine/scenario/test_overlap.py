"""Panels that overlap are never solved with, and never made by adding one."""

import pytest

import beamroom
from beamroom.common.errors import InputError
from beamroom.io.problems import read_problems, refuse_stored_overlap
from beamroom.io.replay import open_result
from beamroom.scenario import validated
from beamroom.scenario.moving import added
from beamroom.scenario.overlap import overlapping_panels

SIDE_M = 32 * 299_792_458 / 60e9 / 2


def room_with(*places, model="physical"):
    panels = [{"position_m": place, "rows": 32, "columns": 32} for place in places]
    return validated({"radio": {"model": model}, "irs": panels, "users": [{"position_m": (4, 3, 1.7)}]})


@pytest.mark.parametrize("model", ["physical", "paper"])
@pytest.mark.parametrize(
    "second",
    [(5, 0, 2), (5 + SIDE_M / 2, 0, 2), (5.07, 0, 2.07), (5, 0.01, 2), (5.02, 0.2, 2)],
    ids=["same spot", "half", "a corner", "just in front", "in front and aside"],
)
def test_overlapping_panels_are_refused_by_name(model, second):
    scenario = room_with((5, 0, 2), (0, 5, 2), second, model=model)
    assert overlapping_panels(scenario) == [(0, 2)]
    for solving in (beamroom.links, lambda source: beamroom.run(source, 1)):
        with pytest.raises(InputError, match=r"overlap.*IRS 1 and IRS 3"):
            solving(scenario)


@pytest.mark.parametrize(
    "second",
    [(5 + SIDE_M, 0, 2), (5.08, 0, 2), (5, 0, 2 + SIDE_M), (5, 1, 2), (5, 10, 2)],
    ids=["edge to edge", "rounded", "above", "well in front", "opposite"],
)
def test_panels_apart_do_not_overlap(second):
    assert overlapping_panels(room_with((5, 0, 2), second)) == []


def test_panels_may_meet_in_a_corner_but_not_cross():
    assert overlapping_panels(room_with((SIDE_M / 2, 0, 2), (0, SIDE_M / 2, 2))) == []
    assert overlapping_panels(room_with((0.06, 0.05, 2), (0.05, 0.06, 2))) == [(0, 1)]


@pytest.mark.parametrize("like", [None, 0])
def test_an_added_panel_never_lands_on_another(like):
    scenario = room_with((5, 0, 2))
    for _ in range(15):
        scenario = added(scenario, "irs", like)
    assert len(scenario.irs) == 16
    assert overlapping_panels(scenario) == []


def test_full_walls_take_no_more_panels():
    panel = {"position_m": (1.5, 0, 1.5), "rows": 40, "columns": 40}  # 2.5 m wide
    scenario = validated({"room": {"size_m": (3, 3, 3)}, "radio": {"carrier_ghz": 2.4}, "irs": [panel]})
    for _ in range(3):
        scenario = added(scenario, "irs", like=0)
    assert overlapping_panels(scenario) == []
    with pytest.raises(InputError, match="no free place"):
        added(scenario, "irs", like=0)


def test_a_stored_result_with_overlapping_panels_opens_and_exports(tmp_path, monkeypatch):
    path = tmp_path / "old.h5"
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr("beamroom.simulation.frames.refuse_overlap", lambda scenario: None)
        utility = beamroom.run(room_with((5, 0, 2), (5, 0, 2)), 2, out=path)["utility"]
    assert open_result(path).frames[1].scene.scenario.irs[1].position_m == (5, 0, 2)
    assert len(list(read_problems(path))) == 2
    assert beamroom.score(path)["utility"] == pytest.approx(utility)
    beamroom.export(path, tmp_path / "old.html")
    assert "User 1: " in (tmp_path / "old.html").read_text()
    with pytest.raises(InputError, match="IRS 1 and IRS 2"):
        refuse_stored_overlap(path)
