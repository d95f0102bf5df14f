"""The state works without a window."""

import subprocess
import sys
from functools import partial

import pytest

from beamroom import edited, open_scene
from beamroom.scenario.items import Item
from beamroom_gui.state import editing
from beamroom_gui.state.notices import Notices
from beamroom_gui.state.overlay import Overlay
from beamroom_gui.state.session import Session

IMPORT_THE_STATE = """
import importlib, pkgutil, sys
import beamroom_gui.state as state
for module in pkgutil.iter_modules(state.__path__):
    importlib.import_module(f"{state.__name__}.{module.name}")
print(*sorted(name for name in sys.modules if name.startswith("PySide6.Qt")))
"""


@pytest.fixture
def session(qtbot):
    made = Session(open_scene("same-gaze"), "same-gaze")
    yield made
    made.solving.shut_down()


def with_power(dbm):
    return partial(edited, changes={"radio.power_dbm": dbm})


def wait_for_frame(qtbot, session):
    with qtbot.waitSignal(session.playback.frame_changed, timeout=60_000):
        pass
    return session.playback.frame


def test_the_state_loads_no_widgets():
    loaded = subprocess.run([sys.executable, "-c", IMPORT_THE_STATE], capture_output=True, text=True, check=True)
    assert loaded.stdout.split() == ["PySide6.QtCore", "PySide6.QtGui"]


def test_of_many_seeks_only_the_last_is_shown(qtbot, session):
    for slot in range(30):
        session.playback.seek(slot)
    assert wait_for_frame(qtbot, session).slot == 29
    assert session.solving.settled


def test_a_preview_is_let_finish_and_a_gesture_is_one_step(qtbot, session, monkeypatch):
    monkeypatch.setattr("beamroom_gui.state.solving._REST_S", 1e6)
    document = session.document
    document.begin_gesture("Turn it down")
    for dbm in (20, 19, 18):
        document.continue_gesture(with_power(dbm))
    preview = wait_for_frame(qtbot, session)
    assert preview.preview
    assert preview.scene.scenario.radio.power_dbm == 20
    document.end_gesture()
    assert wait_for_frame(qtbot, session).scene.scenario.radio.power_dbm == 18
    assert [step.label for step in document.past] == ["Turn it down"]


def test_a_refusal_is_said_until_the_next_edit(session):
    assert not session.document.edit("", with_power("loud"))
    assert session.notices.current.is_problem
    assert session.document.edit("", with_power(20))
    assert session.notices.current is None


def test_a_notice_withdraws_only_itself_whatever_its_words():
    notices = Notices()
    first = notices.inform("Opening…")
    second = notices.inform("Opening…")
    notices.withdraw(first)
    assert notices.current is second


def test_the_selection_leaves_what_undo_removes(session):
    editing.add(session.document, session.selection, "obstacles")
    assert session.selection.item.kind == "obstacles"
    session.document.undo()
    assert session.selection.item == Item("base_station")


def test_the_overlay_keeps_its_pinned_scene_through_an_edit(qtbot, session):
    overlay = Overlay(session)
    overlay.toggle("pinned")
    before = wait_for_frame(qtbot, session)
    session.document.edit("", with_power(10))
    after = wait_for_frame(qtbot, session)
    with qtbot.waitSignal(overlay.pair_changed, timeout=60_000):
        overlay.keep_up()
    overlay.worker.shut_down()
    assert overlay.now.reference["utility"] == before.metrics.utility
    assert overlay.now.shown["utility"] == after.metrics.utility < before.metrics.utility
