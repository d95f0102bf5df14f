import csv
import json
import subprocess
import sys
from dataclasses import replace

import pytest
import torch

from beamroom import InputError, train_study
from beamroom.common import progress
from beamroom.papers import reproduction
from beamroom.papers.studies.catalogue import NAMES, study_named
from beamroom.papers.studies.definition import Run, changed
from beamroom.papers.studies.model_file import load_model

FEW = {
    "powered-irs": {"held_out_slots": 6, "held_out_sdr": 1},
    "edge-caching": {"held_out_streams": 2, "held_out_requests": 50},
    "digital-twin": {"held_out_scenes": 2},
}
BRIEF = {
    "powered-irs": {"steps": 200, "width": 8},
    "edge-caching": {"requests": 500, "users": 7},
    "digital-twin": {"scenes": 4, "optimiser_steps": 5, "steps": 20, "rom_steps": 20, "users": 3, "slots": 7},
}


def sets(changes):
    return [word for key, value in changes.items() for word in ("--set", f"{key}={value}")]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("powered-irs", {"search", "od-ddpg", "od-ddpg-merged", "od-dqn", "model-free-ddpg", "closed-form", "sdr"}),
        ("edge-caching", {"lookahead", "fdrl-cba", "no-transcoding", "drl-cct", "single-node", "lru", "lfu"}),
        ("digital-twin", {"optimiser", "pg-zfo", "df-wp", "rom", "heuristic", "copy-prompt"}),
    ],
)
def test_a_study_prints_and_exports_the_same_scores(command, tmp_path, name, wanted):
    status, printed, _ = command("study", name, *sets(FEW[name]), "--out", tmp_path / "new", "--json")
    report = json.loads(printed)
    assert status == 0
    assert wanted <= report["methods"].keys()
    assert json.loads((tmp_path / "new" / "report.json").read_text()) == report
    rows = list(csv.DictReader((tmp_path / "new" / "draws.csv").read_text().splitlines()))
    for method, figures in report["methods"].items():
        scores = [float(row["score"]) for row in rows if row["method"] == method]
        assert sum(scores) / len(scores) == pytest.approx(figures["score"])
    assert (tmp_path / "new" / "scores.pdf").stat().st_size


def test_head_traces_reach_the_edge_study(command, dataset):
    arguments = "study", "edge-caching", *sets(FEW["edge-caching"]), "--json"
    plain, traced = (json.loads(command(*arguments, *more)[1]) for more in ((), ("--traces", dataset, "--video", 10)))
    assert "nasrabadi2019, video 10" in traced["notes"][0]
    assert traced["methods"]["lookahead"]["mbps"] > plain["methods"]["lookahead"]["mbps"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("study", "powered-irs", "--set", "elemnts=3"), "did you mean elements?"),
        (("study", "powered-irs", "--set", "elements=0"), "elements: must be greater than or equal to 1"),
        (("study", "powered-irs", "--set", "steps=300"), "a setting of training"),
        (("study", "powered-irs", "--traces", "."), "does not use head traces"),
        (("study", "powered-irs", "--model", "absent.safetensors"), "cannot read"),
        (("study", "edge-caching", "--preset", "mine"), "it has default, paper"),
        (("study", "edge-caching", "--set", "users=3"), "a user for each node"),
        (("study", "digital-twin", "--set", "antennas=4"), "zero forcing"),
        (("study", "digital-twin", "--out", "."), "that folder holds other things"),
        (("train", "digital-twin", "--out", "mine.safetensors"), "it exists"),
        (("train", "digital-twin", "--out", "absent/new.safetensors"), "cannot write"),
        (("train", "digital-twin", "--episodes", "3"), "--set"),
        (("train", "grail", "--preset", "paper"), "for the studies"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_lost(command, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.safetensors").write_text("mine")
    status, _, complaint = command(*arguments)
    assert status == 2
    assert message in complaint
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_every_preset_trains_and_a_seed_gives_the_same_weights(name):
    study = study_named(name)
    settings = {study.settings(preset, {}) for preset in study.presets}
    assert len(settings) == len(study.presets)
    small = {"episodes": 2, "blocks": 1, "batch": 4, "prompt_slots": 2} if name == "digital-twin" else {}
    system, recipe = study.settings("paper" if "paper" in study.presets else "textbook", BRIEF[name] | small)
    first, again, other = (study.learn(Run(study.learners[0], seed, system, recipe))[0] for seed in (0, 0, 1))
    assert all(torch.equal(first[key], again[key]) for key in first)
    assert not all(torch.equal(first[key], other[key]) for key in first)


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_training_writes_weights_that_score_as_their_card_says(command, tmp_path, in_this_process, name):
    out = tmp_path / "mine.safetensors"
    changes = FEW[name] | BRIEF[name] | {"seeds": 1}
    status, printed, _ = command("train", name, *sets(changes), "--out", out)
    assert status == 0
    system = {key: value for key, value in changes.items() if key in study_named(name).system.model_fields}
    assert command("study", name, *sets(system), "--model", out)[1] == printed
    assert printed.splitlines()[2].split()[1] in out.with_suffix(".md").read_text("utf-8")
    other = next(each for each in NAMES if each != name)
    assert f"it is a {name} model" in command("study", other, "--model", out)[2]


@pytest.mark.slow
def test_an_interrupted_training_resumes_and_refuses_other_settings(tmp_path, in_this_process):
    out = tmp_path / "mine.safetensors"
    changes = FEW["powered-irs"] | BRIEF["powered-irs"] | {"seeds": 1}

    def interrupt(news):
        if news.doing.startswith("3 of 4"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), progress.listening(interrupt):
        train_study("powered-irs", out, changes)
    with pytest.raises(InputError, match="that training had width = 8"):
        train_study("powered-irs", out, changes | {"width": 9})
    train_study("powered-irs", out, changes)
    study = study_named("powered-irs")
    assert [run.learner for _, run in in_this_process] == list(study.learners)
    assert all(load_model(study, out).weights(learner)[0] for learner in study.learners)


@pytest.mark.slow
def test_reproducing_draws_each_papers_figures_and_checks_its_claims(command, tmp_path, monkeypatch, in_this_process):
    def with_few_draws(study):
        model = load_model(study)
        return replace(model, system=changed(model.system, **FEW[study.name]), seeds=model.seeds[:2])

    monkeypatch.setattr("beamroom.papers.studies.model_file.load_model", with_few_draws)
    monkeypatch.setattr("beamroom.papers.studies.powered_irs.figures._SLOTS", 4)
    monkeypatch.setattr("beamroom.papers.studies.powered_irs.figures._TIMED_ELEMENTS", (4, 16))
    drawn = {}
    monkeypatch.setattr(reproduction, "save_chart", lambda chart, stem: drawn.update({stem: list(chart.rows())}))
    status, printed, _ = command("reproduce", *NAMES, "--out", tmp_path, "--json")
    assert status == 0
    for name, figures in zip(NAMES, ("345", "4567", "234"), strict=True):
        assert {stem.name[3] for stem in drawn if stem.parent.name == name and "fig" in stem.name} == set(figures)
        assert "holds" in (tmp_path / name / "claims.csv").read_text("utf-8")
    holds = {claim["claim"]: claim["holds"] for claim in json.loads(printed)["study_claims"]}
    assert holds["a powered IRS costs more away from the access point"]
    assert not holds["power falls as 1/N², or 6 dB for each doubling"]
    in_this_process.clear()
    assert command("reproduce", *NAMES, "--out", tmp_path, "--json")[1] == printed
    assert not in_this_process


def test_the_commands_load_no_study():
    code = "import sys, beamroom.cli; print({'torch', 'cvxpy', 'matplotlib', 'scipy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
