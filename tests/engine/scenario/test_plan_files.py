import math
import tomllib

import pytest

from beamroom.io.stored_scene import load_scene, save_scene
from beamroom.scenario import edited, limits, load_scenario, save_scenario, to_toml, validated
from beamroom.scenario.toml_file import MAX_BYTES
from beamroom.scenario.toml_text import as_toml
from beamroom.simulation.scene import Scene

COMMENTED = """# Our venue
[room]
outline_m = [
    [0, 0],  # by the entrance
    [10, 0], [10, 10], [0, 10],
]

# The bar
[[partitions]]
from_m = [1, 1]
to_m = [1, 3]

[[partitions]]
from_m = [2, 1]  # the store
to_m = [2, 3]

# Measured in May
[radio]
power_dbm = 20
"""


def test_any_value_reads_back():
    data = {
        "notes": 'a "b"\\\n\x7f\x01 é 🙂',
        "none": [],
        "t": {"x": 1e-07, "y": 1e22, "on": True, "in": [{"a": 1}] * 30},
    }
    assert tomllib.loads(as_toml(data)) == data


def test_comments_stay_with_their_walls(tmp_path):
    path = tmp_path / "venue.toml"
    path.write_text(COMMENTED)
    moved = edited(load_scenario(path), {"partitions.1.to_m": [2, 4], "radio.power_dbm": 21})
    save_scenario(moved, path)
    assert load_scenario(path) == moved
    for comment in ("# Our venue\n[room]", "# by the", "# The bar\n[[part", "1]  # the store", "May\n[radio]"):
        assert comment in path.read_text()
    fewer = edited(moved, {"partitions": moved.partitions[1:], "room.outline_m.2": [12, 12]})
    save_scenario(fewer, path)
    assert load_scenario(path) == fewer
    assert "# the store" in path.read_text()
    assert "# The bar" not in path.read_text()


def test_the_backdrop_is_only_in_the_scenarios_own_file(tmp_path):
    scenario = validated({"backdrop": {"picture": str(tmp_path / "plans" / "secret.png"), "width_m": 30}})
    (tmp_path / "room.toml").write_text("# Ours\n")
    save_scenario(scenario, tmp_path / "room.toml")
    assert 'picture = "plans/secret.png"' in (tmp_path / "room.toml").read_text()
    assert load_scenario(tmp_path / "room.toml") == scenario
    assert "secret" not in to_toml(scenario, tmp_path) + scenario.model_dump_json()
    save_scene(Scene(scenario), "unsaved", tmp_path / "unsaved.h5")
    assert load_scene(tmp_path / "unsaved.h5")[0].scenario == scenario
    save_scenario(edited(scenario, {"backdrop": None}), tmp_path / "room.toml")
    assert "backdrop" not in (tmp_path / "room.toml").read_text()


def test_the_most_walls_fit_a_file():
    long = -1000 / math.pi
    wall = {"from_m": [long, long], "to_m": [long, -long], "bottom_m": 1 / 3, "top_m": 7 / 3, "thickness_m": 1 / 30}
    wall["material"] = "ceiling-board"
    opening = wall | {"kind": "window", "open": False}
    text = as_toml({"partitions": [wall] * limits.MAX_WALLS, "openings": [opening] * limits.MAX_OPENINGS})
    assert len(text) == pytest.approx(MAX_BYTES / 2, rel=0.3)
