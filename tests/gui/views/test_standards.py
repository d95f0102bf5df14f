"""Choosing a radio standard in the window."""

from importlib import resources

import pytest

from beamroom import open_scene
from beamroom.scenario.items import Item


@pytest.mark.slow
def test_the_scheme_and_the_figures_follow_the_standard(user, tmp_path, monkeypatch):
    session, standard = user.session, user.window.inspector.standard
    session.selection.select("radio")
    user.settle()
    user.choose(standard.choice, "wifi7")
    frame = user.settle()
    assert (frame.settings.scheme, frame.scene.scenario.radio.bandwidth_mhz) == ("unicast", 320)
    assert frame.metrics.phy_mbps.max() > 0
    assert "5,765 Mbps" in standard.facts.text()

    user.enter(user.window.inspector.form.editors["bandwidth_mhz"][0], "100")
    user.settle()
    assert "20, 40, 80, 160, 320 MHz" in user.message

    (own := tmp_path / "mine.toml").write_bytes(
        (resources.files("beamroom_assets") / "radios/wifi6e.toml").read_bytes()
    )
    monkeypatch.setattr("beamroom_gui.services.dialogs.Dialogs.choose_file", lambda *_: own)
    user.choose(standard.choice, "a file…")
    assert user.settle().scene.scenario.radio.bandwidth_mhz == 160
    assert standard.choice.currentText() == "mine.toml"

    user.choose(standard.choice, "ideal")
    assert user.settle().settings.scheme == "rs"
    session.open(open_scene("wifi7-arcade"), "wifi7-arcade")
    session.selection.select(Item("users", 0))
    assert user.findings().frame.settings.scheme == "unicast"

    session.solving.change_settings(scheme="tdma")
    assert user.edit({"radio.standard": "ideal"}).settings.scheme == "tdma"
