"""A file with overlapping panels opens in the window, and is mended there."""

import pytest

import beamroom
from beamroom.scenario.items import Item

STACKED = """
irs = [{ position_m = [5, 0, 2] }, { position_m = [5.02, 0, 2] }]
users = [{ position_m = [4, 3, 1.7] }, { position_m = [7, 4, 1.7] }]
"""


@pytest.fixture
def stacked(tmp_path):
    (path := tmp_path / "stacked.toml").write_text(STACKED)
    return path


def mend(user):
    user.qtbot.waitUntil(lambda: "IRS 1 and IRS 2" in user.message, timeout=60_000)
    assert len(user.session.document.scenario.irs) == 2
    user.session.selection.select(Item("irs", 1))
    user.window.redraw()
    user.window.menus.actions["delete"].trigger()
    assert len(user.settle().scene.scenario.irs) == 1
    assert "overlap" not in user.message


@pytest.mark.slow
def test_a_scenario_with_overlapping_panels_is_mended(user, stacked):
    user.drop(stacked, wait=False)
    mend(user)


def test_a_result_with_overlapping_panels_shows_until_a_new_slot_is_asked_for(user, stacked, monkeypatch):
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr("beamroom.simulation.frames.refuse_overlap", lambda scenario: None)
        stored = beamroom.run(stacked, 1, out=stacked.with_suffix(".h5"))
    assert user.drop(stacked.with_suffix(".h5")).metrics.utility == stored["utility"]
    user.session.selection.select(Item("users", 0))
    assert "imited" in user.findings().words
    user.session.playback.seek(5)
    mend(user)
