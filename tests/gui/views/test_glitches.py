"""The Glitches tab."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from beamroom.model.glitches import Glitch, Symptom
from beamroom.playback.glitch_log import GlitchLog
from beamroom.scenario.items import Item
from beamroom_gui.state import glitch_scan
from beamroom_gui.views.glitches.span import Span

BEHIND_THE_PILLAR = {
    "irs": [],
    "audience.walk_mps": 0,
    "audience.heading_deg": 0,
    "base_station": {"position_m": [1, 5, 2], "antennas": 8},
    "users": [{"position_m": [x, y, 1.6], "gaze_deg": [180, 0]} for x, y in ((4, 2), (7, 5))],
    "obstacles": [{"centre_m": [5, 5, 1.5], "size_m": [1, 2, 3]}],
    "radio.power_dbm": 10,
    "video.slot_s": 6,  # so that the timeline is short
}


@pytest.mark.slow
def test_from_a_glitch_to_its_cause_and_an_edit_that_ends_it(user, qtbot, monkeypatch):
    monkeypatch.setattr(glitch_scan, "_NEARBY_SLOTS", 2)
    window, session = user.window, user.session
    panel, scan = window.glitches, window.glitch_scan
    user.edit(BEHIND_THE_PILLAR)
    window.tabs.setCurrentWidget(panel)
    qtbot.waitUntil(lambda: scan.log.count == 3 and not scan.worker.busy, timeout=60_000)
    window.menus.actions["scan"].trigger()
    window.redraw()
    window.menus.actions["scan"].trigger()
    window.redraw()
    assert not (scan.worker.busy or scan.is_complete)
    window.menus.actions["scan"].trigger()
    qtbot.waitUntil(lambda: scan.is_complete, timeout=60_000)

    user.enter(panel.target, "20")
    user.settle()
    assert scan.is_complete
    assert session.document.scenario.video.headset_target_mbps == 20
    assert scan.log.symptoms[1].all()
    point = panel.lanes.point_of(1, 3)
    user.click(panel.lanes.viewport(), (point.x(), point.y()))
    qtbot.waitUntil(lambda: panel.headline.text() == "User 2: obstacle 1", timeout=60_000)
    assert (session.playback.slot, session.selection.user) == (10, 1)

    qtbot.mouseClick(panel.blocker, Qt.LeftButton)
    assert session.selection.subject == Item("obstacles", 0)
    user.drag_to(Item("obstacles", 0), (5, 8.5, 1.5), release=False)
    assert scan.log is None
    assert not scan.worker.busy
    user.release()
    assert not scan.log.symptoms.any()
    qtbot.waitUntil(lambda: scan.is_complete and "none" in panel.figures.text, timeout=60_000)
    assert panel.headline.text() == "User 2 has no glitch now"


def test_stepping_visits_every_glitch_and_wraps_round():
    log = GlitchLog(3)
    log.extend(10)
    log.symptoms[0, 6:9] = log.symptoms[2, 7] = log.symptoms[1, 1] = Symptom.UNSERVED
    in_order = [Glitch(1, range(1, 2)), Glitch(0, range(6, 9)), Glitch(2, range(7, 8))]
    for place, glitch in enumerate(in_order):
        assert log.glitch_after(glitch.user, glitch.middle, 1) == in_order[(place + 1) % 3]
        assert log.glitch_after(glitch.user, glitch.middle, -1) == in_order[place - 1]
    assert log.glitch_near(0, 4, reach=2) == in_order[1]
    assert log.glitch_near(0, 4, reach=1) is None


def test_one_slot_among_many_keeps_its_mark_at_any_zoom():
    symptoms = np.zeros(18_000, np.uint8)
    symptoms[12_345] = Symptom.UNSERVED
    span = Span()
    span.fit(len(symptoms))
    for factor in (1, 0.1, 0.001):
        span.zoom(factor, span.fraction_of(12_345))
        marked = np.flatnonzero(span.pooled(symptoms, 600))
        assert abs(marked[0] - 600 * span.fraction_of(12_345)) <= 1
