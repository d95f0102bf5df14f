import pytest
from PySide6.QtCore import Qt

from beamroom import play


@pytest.mark.slow
def test_playback_shows_what_a_run_gives(user):
    session = user.session
    user.key(Qt.Key_Space)
    user.qtbot.waitUntil(lambda: session.playback.slot >= 6, timeout=30_000)
    user.key(Qt.Key_Space)
    user.settle()
    shown = session.playback.history.frames
    expected = [frame.metrics.utility for frame in play("arena", max(shown) + 1)]
    assert len(shown) > 1
    assert all(frame.metrics.utility == expected[slot] for slot, frame in shown.items())
    times, utilities = user.window.plots.curves["utility"][0].getData()
    assert utilities.tolist() == [expected[round(10 * time_s)] for time_s in times]
    assert len(times) == len(shown)


def test_the_plots_and_the_room_lead_with_each_headsets_total(user):
    totals = user.settle().solution.bitrate_mbps.sum(1)
    name, curves = next(iter(user.window.plots.curves.items()))
    assert name == "headset_mbps"
    assert [curve.getData()[1][0] for curve in curves] == pytest.approx(totals)
    tags = [tag.text for _, tag in user.window.room.labels.placed]
    assert f"#{totals.argmax() + 1}: {totals.max():.0f} Mbps" in tags


@pytest.mark.slow
def test_stepping_seeking_and_looping(user):
    session = user.session
    plots = user.window.plots
    user.key(Qt.Key_Period)
    assert user.settle().slot == 1
    middle = plots.sheet.box_of("utility").center()
    user.click(plots.sheet, (middle.x(), middle.y()))
    assert user.settle().slot == pytest.approx(75, abs=1)
    session.playback.seek(session.playback.slots - 2)
    session.playback.set_playing(True)
    user.qtbot.waitUntil(lambda: session.playback.slot < 50, timeout=30_000)
    user.key(Qt.Key_L)
    session.playback.seek(session.playback.slots - 2)
    user.qtbot.waitUntil(lambda: not session.playback.playing, timeout=30_000)
    assert user.settle().slot == session.playback.slots - 1
