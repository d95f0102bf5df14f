import pytest
from PySide6.QtWidgets import QFileDialog

from beamroom import probe


@pytest.mark.slow
def test_a_survey_is_checked_follows_edits_and_is_saved(user, qtbot, tmp_path, monkeypatch):
    places = [[2, 2, 1.7], [8, 3, 1.2], [6, 8, 1.7]]
    signal = probe("arena", places).gain_db + user.session.document.scenario.radio.power_dbm + [1, 2, 6]
    path = tmp_path / "walk.csv"
    path.write_text("x,y,z,rssi\n" + "".join(f"{x},{y},{z},{s}\n" for (x, y, z), s in zip(places, signal, strict=True)))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    user.window.tools.show("survey")
    tool = user.tool("survey")

    def says(words):
        qtbot.waitUntil(lambda: words in tool.headline.text(), timeout=30_000)

    tool.start_button.click()
    says("Bias +3.0 dB")
    assert tool.chart.plot.isVisible()
    assert tool.table.item(0, 0).text() == "4"  # the line with the greatest difference

    tool.close()
    user.edit({"radio.power_dbm": user.session.document.scenario.radio.power_dbm + 5})
    assert tool.headline.text() == "Out of date"
    assert not tool.table_button.isEnabled()
    tool.show()
    says("Bias -2.0 dB")
    user.session.document.undo()
    says("Bias +3.0 dB")

    for button, name in ((tool.table_button, "out.csv"), (tool.plot_button, "out.svg")):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, name=name: (str(tmp_path / name), ""))
        button.click()
        qtbot.waitUntil(lambda name=name: name in tool.job.words.text(), timeout=30_000)
    assert probe("arena", tmp_path / "out.csv").agreement.bias_db == pytest.approx(3, abs=1e-3)
    assert "Bias +3.0 dB" in (tmp_path / "out.svg").read_text()

    path.write_text("x,y\n1,far\n")
    tool.start_button.click()
    qtbot.waitUntil(lambda: "line 2" in tool.job.words.text())
    assert not tool.table.isVisible()
