import os

import pytest
from PySide6.QtWidgets import QFileDialog

from beamroom.prediction import scoring
from beamroom_gui.views.tile_view import describe_tile


@pytest.mark.slow
def test_a_predictor_is_chosen_shown_reloaded_and_scored(user, qtbot, tmp_path, monkeypatch, in_this_process):
    window = user.window
    user.keep_to_one_turn_and_band()
    user.session.selection.select("video")
    user.edit({"video.lookahead_ms": 500})
    user.choose(window.inspector.predictor.choice, "learned")
    assert user.settle().scene.video.predictor == "learned"

    path = tmp_path / "mine.py"
    path.write_text("def predict(past_deg, times_s, lookahead_s):\n    return -past_deg[:, -1] * (0, 1) + (180, 0)\n")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    user.choose(window.inspector.predictor.choice, "Your own…")
    frame = user.settle()
    assert window.inspector.predictor.choice.currentText() == "mine.py:predict"
    assert window.statusBar().figures["missed"].text == f"{frame.missed_view.mean():.1%} missed"
    assert "Looked at, but not sent" in describe_tile(frame, int(frame.missing_tiles.any(0).argmax()))

    path.write_text("def predict(past_deg, times_s, lookahead_s):\n    return past_deg[:, -1]\n")
    os.utime(path, ns=(1, 1))
    qtbot.waitUntil(lambda: user.session.playback.frame is not frame)
    assert user.settle().missed_view.mean() < frame.missed_view.mean() / 2

    monkeypatch.setattr(scoring, "_MOST_MOMENTS", 200)
    window.tools.show("predict")
    tool = user.tool("predict")
    tool.lookaheads.setText("200")
    tool.start_button.click()
    qtbot.waitUntil(tool.table.isVisible, timeout=30_000)
    assert [tool.table.item(row, 1).text() for row in range(4)] == ["hold", "linear", "learned", "mine.py:predict"]
