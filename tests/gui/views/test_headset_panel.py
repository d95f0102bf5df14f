import numpy as np
import pytest
from PIL import Image

from beamroom.plotting.headset.rendering import BLANK
from beamroom.scenario.items import Item
from beamroom_gui.services import headset_export


def panes(user):
    headset = user.window.headset
    user.settle()
    user.qtbot.waitUntil(lambda: headset.now is not None and not headset.worker.busy, timeout=60_000)
    user.window.redraw()
    user.qtbot.waitUntil(lambda: not headset.worker.busy, timeout=60_000)
    return headset.panes


def on_screen(user, across):
    panel = user.window.headset_panel
    return panel.grab().toImage().pixelColor(round(across * panel.width()), panel.height() // 2).getRgb()[:3]


@pytest.mark.slow
def test_the_view_follows_the_user_their_picture_and_a_pinned_scene(user, tmp_path, monkeypatch):
    monkeypatch.setattr(headset_export, "STILL", headset_export.STILL._replace(usual=400))
    monkeypatch.setattr(headset_export, "USUAL_FRAMES", 2)
    window = user.window
    frame = user.edit({"radio.turns": 1, "radio.subbands": 1, "radio.bounces": 0})
    assert not window.headset.panes
    user.key("h")
    assert window.headset_panel.isVisible()
    assert not window.tiles.isVisible()
    user.session.selection.select(Item("users", 1))
    user.session.selection.select(Item("irs"))
    (pane,) = panes(user)
    assert pane.title == "User 2 at 0 s"
    assert pane.view.caption.words == f"{frame.metrics.headset_mbps[1]:.0f} Mbps"

    Image.new("RGB", (64, 64), "red").save(tmp_path / "red.png")
    user.drop(tmp_path / "red.png")
    assert "stretched" in user.message
    panes(user)
    np.testing.assert_allclose(on_screen(user, 0.5), (255, 0, 0), atol=3)

    window.overlay.toggle("pinned")
    user.edit({"radio.power_dbm": -30})
    first, second = panes(user)
    assert (first.title[:1], second.title[:1], second.view.caption.words) == ("A", "B", "In outage")
    np.testing.assert_allclose([on_screen(user, 0.25), on_screen(user, 0.75)], [(255, 0, 0), BLANK], atol=3)
    for name in ("pair.png", "pair.gif"):
        window.exports.export("headset", tmp_path / name)
        user.qtbot.waitUntil(lambda name=name: f"{name}." in user.message, timeout=60_000)
        with Image.open(tmp_path / name) as picture:
            middle = np.asarray(picture.convert("RGB"))[picture.height // 2]
        np.testing.assert_allclose(middle[[len(middle) // 4, -len(middle) // 4]], [(255, 0, 0), BLANK], atol=8)

    window.overlay.toggle("pinned")
    user.click(window.sphere_tabs, (10, 10))
    assert window.tiles.isVisible()
    user.session.playback.step(1)
    user.settle()
    assert not (window.headset.panes or window.headset.worker.busy)
