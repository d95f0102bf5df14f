"""Spoilt input gives a result or an InputError, and never anything else. BEAMROOM_FUZZ sets the cases of each test."""

import json
import os
import random
import re
import shutil
from contextlib import suppress
from importlib import resources
from pathlib import Path

import h5py
import numpy as np
import pytest
import safetensors
import safetensors.torch
import scipy.io

import beamroom
from beamroom import InputError
from beamroom.experiments.parsing import parse_values, parse_variant
from beamroom.io.replay import open_result
from beamroom.io.snapshot import save_snapshot
from beamroom.papers.studies.catalogue import NAMES, study_named
from beamroom.papers.studies.model_file import load_model
from beamroom.planning.parsing import parse_counts, parse_price
from beamroom.scenario import parse_override, to_toml
from beamroom.simulation.frames import simulate
from beamroom.solvers.settings import Settings
from made_turns import played, scheduled
from support import random_problem
from trace_files import FILES, write_all

CASES = int(os.environ.get("BEAMROOM_FUZZ", 60))
FIXTURES = Path(__file__).parents[2] / "fixtures"
TOKENS = ["", "0", "-1", "1", "2.5", "1e308", "-1e308", "1e-320", "9" * 30, "nan", "inf", "true", "[]", "[[1]]", "{}"]
TOKENS += [
    '""',
    '"',
    "x",
    ",",
    ";",
    "\t",
    "\n",
    "=",
    ":",
    ".",
    "[",
    "#",
    "\0",
    "\ufeff",
    "٣",
    "²",
    "<b>",
    "1e9",
    "1e-9",
]
VALUES = [0, -1, 2.5, 10**12, 1e308, float("nan"), "", "x", [], [1], [[1, 2]], {}, {"a": 1}, None, True]


def spoilt_text(chance, text):
    for _ in range(chance.choice([1, 1, 2, 4])):
        words = list(re.finditer(chance.choice([r"-?[\d.]+", r"-?[\d.]+", r"\w+", r"(?s).", r".*\n"]), text))
        if words:
            word = chance.choice(words)
            new = chance.choice([*TOKENS, word[0] * 2, chance.choice(words)[0]])
            text = text[: word.start()] + new + text[word.end() :]
    return text[: chance.randrange(len(text) + 1)] if chance.random() < 0.05 else text


def spoilt_array(chance, array):
    array = np.asarray(array)
    if array.dtype.kind in "biufc" and array.size and chance.random() < 0.4:
        new = chance.choice([0, -1, 1e6, 3e38, 1e300, 1e-300, np.nan, np.inf, 1j])
        array = array.astype(np.result_type(array, np.asarray(new)))
        array.flat[slice(None) if chance.random() < 0.5 else chance.randrange(array.size)] = new
        return array
    shapes = [array.T, array.ravel(), array[None], np.atleast_1d(array)[:-1], np.atleast_1d(array).repeat(2, -1)]
    return chance.choice([*shapes, np.zeros(0), np.array(3), np.array(b"text"), np.ones(array.shape, bool)])


def spoilt_json(chance, value):
    if not (isinstance(value, dict | list) and value) or chance.random() < 0.1:
        return chance.choice(VALUES)
    value = value.copy()
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if chance.random() < 0.1:
        del value[key]
    else:
        value[key] = spoilt_json(chance, value[key])
    return value


def spoil_hdf5(chance, path):
    with h5py.File(path, "r+") as file:
        names = []
        file.visit(names.append)
        holders = [node for node in (file, *map(file.get, names)) if isinstance(node, h5py.Group) and len(node.attrs)]
        holder = chance.choice(holders).attrs if chance.random() < 0.4 else file
        name = chance.choice(names if holder is file else list(holder))
        old = None if isinstance(holder[name], h5py.Group) else holder[name][()] if holder is file else holder[name]
        del holder[name]
        if isinstance(old, str | bytes) and chance.random() < 0.5:
            holder[name] = spoilt_text(chance, old if isinstance(old, str) else old.decode()).replace("\0", "")
        elif chance.random() < 0.8:
            holder[name] = spoilt_array(chance, old.encode() if isinstance(old, str) else 1 if old is None else old)
        elif holder is file and chance.random() < 0.5:
            file.create_group(name)
    return name


def fuzz(spoil, *reads):
    """`spoil` prepares a case, and returns what a failure should show of it."""
    faults = {}
    for case in range(CASES):
        made = spoil(random.Random(case))
        for read in reads:
            try:
                with suppress(InputError):
                    read()
            except Exception as error:
                place = pytest.ExceptionInfo.from_current().traceback.filter(lambda t: "beamroom" in str(t.path))[-1]
                faults.setdefault(
                    f"{place.path.name}:{place.lineno + 1}", f"case {case}, {made!r:.200}: {error!r:.200}"
                )
    assert not faults, "\n".join(f"{place} {fault}" for place, fault in faults.items())


def assert_finite(frame):
    assert np.isfinite([frame.metrics.utility, frame.metrics.sum_rate]).all()


@pytest.mark.parametrize("name", ["arcade", "paper"])
def test_scenario_files(tmp_path, name):
    small = {"irs.0.rows": 4, "irs.0.columns": 4, "radio.csi_error": 0.01, "irs.0.phase_bits": 2}
    scenario = beamroom.edited(beamroom.load_scenario(name), small)
    path = tmp_path / "room.toml"
    lines = to_toml(scenario, tmp_path).splitlines(keepends=True)

    def spoil(chance):
        line = chance.randrange(len(lines))
        changed = spoilt_text(chance, lines[line])
        path.write_text("".join([*lines[:line], changed, *lines[line + 1 :]]), "utf-8")
        return changed

    fuzz(spoil, lambda: assert_finite(simulate(beamroom.open_scene(path), 3, Settings(effort="preview"))))


@pytest.mark.slow
@pytest.mark.parametrize("name", [*FILES, "table"])
def test_head_traces(tmp_path, name):
    write_all(tmp_path)
    table = "viewer,time_s,yaw_deg,pitch\n,s,deg,deg\n" + "".join(
        f"{v},{t / 2},{9 * t},{t}\n" for v in "ab" for t in range(4)
    )
    files = FILES.get(name, {"heads.csv": table})
    (tmp_path / name).mkdir(exist_ok=True)

    def spoil(chance):
        chosen = chance.choice([*files, next(iter(files))])
        changed = files | {chosen: spoilt_text(chance, files[chosen])}
        for relative, text in changed.items():
            (tmp_path / name / relative).write_text(text, "utf-8")
        return changed[chosen]

    def read():
        scene = beamroom.open_scene("same-gaze", {"users": [{}]}, traces=tmp_path / name)
        assert np.isfinite(scene.poses(scene.slots - 1).gaze_deg).all()

    fuzz(spoil, read)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["snapshot", "problems", "turns"])
def test_hdf5_files(tmp_path, kind):
    whole = FIXTURES / "snapshot-1.h5"
    path = tmp_path / "spoilt.h5"
    if kind == "problems":
        beamroom.run("same-gaze", 2, out=tmp_path / "run.h5", scheme="noum")
        beamroom.solve_file(tmp_path / "run.h5", out=(whole := tmp_path / "problems.h5"), scheme="noum")
    if kind == "turns":
        save_snapshot(played(2, "noum"), whole := tmp_path / "turns.h5", channels=False)

    def replay():
        snapshot = open_result(path)
        snapshot.history()
        for frame in snapshot.frames:
            assert_finite(frame)
            assert frame.metrics.served.dtype == bool
            assert frame.metrics.limiter in range(-1, len(frame.requests))

    fuzz(
        lambda chance: spoil_hdf5(chance, shutil.copy(whole, path)),
        replay,
        lambda: json.dumps(beamroom.score(path), allow_nan=False),
        lambda: beamroom.export(path, tmp_path / "metrics.csv"),
        lambda: beamroom.export(path, tmp_path / "all.npz"),
    )


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".npz", ".mat"])
@pytest.mark.parametrize("turns", [1, 4])
def test_channels_from_other_programs(tmp_path, suffix, turns):
    problem = random_problem(turns=turns, noise_margin=np.ones(4))
    solution = beamroom.solve(problem) if turns == 1 else scheduled(problem, [[0, 1], [2, 3]])
    path = tmp_path / f"spoilt{suffix}"
    whole = vars(problem) | vars(solution)
    whole = {name: value for name, value in whole.items() if value is not None and name != "progress"}

    def spoil(chance):
        arrays = whole | {(name := chance.choice(list(whole))): spoilt_array(chance, whole[name])}
        if suffix == ".npz":
            np.savez(path, **arrays)
        else:
            scipy.io.savemat(path, arrays)
        return name, arrays[name]

    fuzz(
        spoil,
        lambda: json.dumps(beamroom.solve_file(path, effort="preview"), allow_nan=False),
        lambda: json.dumps(beamroom.score(path), allow_nan=False),
        lambda: open_result(path),
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["grail", *NAMES])
def test_models(tmp_path, name):
    path = tmp_path / "spoilt.safetensors"
    with safetensors.safe_open(resources.files("beamroom_models") / f"{name}.safetensors", "pt") as file:
        about = json.loads(file.metadata()["beamroom"])
        tensors = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118

    def spoil(chance):
        changed = spoilt_json(chance, about)
        safetensors.torch.save_file(tensors, path, {"beamroom": json.dumps(changed)})
        return [key for key in about if isinstance(changed, dict) and changed.get(key) != about[key]]

    def read():
        if name == "grail":
            beamroom.solve(random_problem(), solver=path, effort="preview")
        else:
            study = study_named(name)
            study.training_chart(model := load_model(study, path))
            assert all(all(model.weights(learner)) for learner in study.learners)

    fuzz(spoil, read)


@pytest.mark.slow
def test_an_experiments_folder(tmp_path, in_this_process):
    beamroom.sweep("same-gaze", "radio.power_dbm", [0, 9], scheme=["rs", "noum"], replicates=2, slots=1, out=tmp_path)
    texts = {path: path.read_text("utf-8").strip() for path in (tmp_path / "experiment.json", tmp_path / "runs.jsonl")}

    def spoil(chance):
        chosen = chance.choice(list(texts))
        for path, text in texts.items():
            entries = list(map(json.loads, text.splitlines() if path.suffix == ".jsonl" else [text]))
            entries[0] = spoilt_json(chance, entries[0]) if path == chosen else entries[0]
            path.write_text("\n".join(map(json.dumps, entries)), "utf-8")
        return chosen.name

    def read():
        results = beamroom.load_results(tmp_path)
        results.table(["utility"])
        list(results.summary_rows())

    fuzz(spoil, read)


@pytest.mark.parametrize(
    ("parse", "text"),
    [
        (parse_values, "20:30:2.5"),
        (parse_values, "1, 2.5, 30"),
        (parse_values, "[5,0,2],[0,5,2]"),
        (parse_variant, "big: irs.0.rows=8; radio.power_dbm=20"),
        (parse_counts, "32, 64"),
        (parse_price, "1,200.50"),
        (lambda text: beamroom.open_scene("arena", dict([parse_override(text)])), "users.1.position_m=[1, 2, 1.5]"),
        (lambda text: beamroom.open_scene("arena", dict([parse_override(text)])), "irs.0.rows=12"),
    ],
)
def test_what_people_type(parse, text):
    typed = []
    fuzz(lambda chance: typed.append(spoilt_text(chance, text)) or typed[-1], lambda: parse(typed[-1]))
