"""Several stations in the real window."""

import numpy as np
import pytest

from beamroom import open_scene
from beamroom.io.snapshot import load_snapshot, save_snapshot
from beamroom.playback.snapshot import Snapshot
from beamroom.plotting.shapes import Line, of_form
from beamroom.scenario.items import Item
from made_stations import halves

SECOND = Item("base_station", 1)


def trigger(user, name):
    user.window.menus.actions[name].trigger()
    return user.settle()


def select(user, subject):
    user.session.selection.select(subject)
    user.settle()
    return user.window.inspector.form


def tags(user):
    return [tag.text for _, tag in user.window.room.labels.placed]


@pytest.mark.slow
def test_a_station_is_added_dragged_given_users_and_a_channel_and_deleted(user):
    window, document = user.window, user.session.document
    user.session.open(open_scene(halves(stations=(3,))), "hall")
    assert not select(user, Item("users", 0)).editors["station"][0].isVisible()
    assert "station" not in window.plots.plots

    trigger(user, "add_station")
    assert user.session.selection.item == SECOND
    assert window.inspector.form.editors["channel"][0].value() == 2  # which is automatic
    assert "Station 2, ch 2, 100%" in tags(user)
    user.drag_to(SECOND, (9, 4, 3))
    user.settle()
    assert document.scenario.stations[1].position_m == pytest.approx((9, 4, 3), abs=0.2)
    assert document.scenario.stations[0].position_m == (3, 3, 3)

    form = select(user, Item("users", 0))
    assert form.editors["station"][0].currentText() == "Station 1"
    form.switches["station"].click()
    user.settle()
    user.choose(form.editors["station"][0], "Station 2")
    network = user.settle().links.network
    assert document.scenario.users[0].station == network.user_station[0] == 1
    links = [line for line in of_form(window.room.stage.shapes, Line) if line.user is not None]
    assert [line.station for line in links] == network.user_station.tolist()

    trigger(user, "fix_channels")
    assert [station.channel for station in document.scenario.stations] == [1, 2]
    user.edit({"base_station.1.channel": 1})
    assert "Station 1, ch 1, 50%" in tags(user)
    boxes = window.turns.boxes()
    assert len({box.top() for box in boxes}) == 2
    assert max(box.right() for box in boxes) < 0.6 * window.turns.width()
    user.click(window.turns, boxes[-1].center().toTuple())
    user.settle()
    assert "from station 2" in window.turns.caption
    assert trigger(user, "free_channels").links.network.channel.tolist() == [1, 2]

    user.choose(window.map_choice, "Best station")
    user.qtbot.waitUntil(lambda: window.room.heat is not None, timeout=20_000)
    assert set(np.unique(window.room.heat.values)) == {0, 1}

    select(user, SECOND)
    assert trigger(user, "delete").links.network is None
    assert document.scenario.users[0].station is None
    assert not window.menus.actions["delete"].isEnabled()
    assert window.room.heat is None
    assert "station" not in window.plots.plots


@pytest.mark.slow
def test_a_handover_is_marked_plotted_and_kept_in_a_snapshot(user, tmp_path):
    scene = open_scene("two-stations", {"radio.subbands": 1})
    slot = next(slot for slot in range(70) if scene.network(slot).in_handover.any())
    user.session.open(scene, "pair")
    for each in (slot - 1, slot):
        user.session.playback.seek(each)
        network = user.settle().links.network
    who = int(network.in_handover.argmax())
    assert f"#{who + 1}: handover to {network.user_station[who] + 1}" in tags(user)
    assert user.window.status.words.text.startswith("Handover")
    save_snapshot(Snapshot.of(user.session.playback.history, slot), tmp_path / "pair.h5")
    before, after = load_snapshot(tmp_path / "pair.h5").history().curves["station"][slot - 1 : slot + 1, who]
    assert before != after == network.user_station[who] + 1
