import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer

import beamroom
from beamroom.scenario import Scenario, from_toml
from beamroom.scenario.keys import section_type
from beamroom.video.formats import FORMATS
from beamroom_gui.launcher import whole_app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
COMMANDS = typer.main.get_command(whole_app()).commands


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


@pytest.mark.slow
def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(blocks("python.md", "python")), names)
    assert names["solution"].status == "feasible"
    assert (tmp_path / "run.h5").exists()


def command_lines(text):
    return [shlex.split(line, comments=True) for line in re.findall(r"(?m)^    beamroom\b(.*)$", text)]


@pytest.mark.slow
def test_the_tutorial_runs(tmp_path, monkeypatch, command, in_this_process):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    Path("room.toml").write_text(blocks("tutorial.md", "toml")[0])
    for words in command_lines(page("tutorial.md")):
        if "--replicates" in words:
            words += ["--replicates=2", "--slots=1"]  # the last of each counts
        if words[0] in COMMANDS:
            status, _, complaint = command(*words)
            assert status == 0, complaint
    assert all(Path(name).stat().st_size for name in ("run.h5", "run.html", "run.mat", "power/utility.pdf"))


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_every_command_line_parses_and_every_link_leads_somewhere(path):
    text = path.read_text("utf-8")
    for words in command_lines(text):
        name, words = (words[0], words[1:]) if words and words[0] in COMMANDS else ("window", words)
        COMMANDS[name].make_context(name, words)
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = path.parent / (target or path.name)
        assert linked.exists(), target
        if heading:
            titles = re.findall(r"(?m)^#+ (.*)", linked.read_text("utf-8"))
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles], heading


def test_every_command_and_python_name_is_documented():
    assert [name for name in COMMANDS if name != "window" and not re.search(rf"\b{name}\b", page("commands.md"))] == []
    assert [name for name in beamroom.__all__ if not re.search(rf"\b{name}\b", page("python.md"))] == []


def test_the_example_scenario_loads_and_every_key_is_documented():
    assert from_toml(blocks("scenario.md", "toml")[0], ROOT).irs
    for top in Scenario.model_fields:
        for key in getattr(section_type((top,)), "model_fields", [top]):
            assert re.search(rf"\b{key}\b", page("scenario.md")), key


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_documented(name):
    assert f"`{name}`" in page("datasets.md")


def test_every_file_that_the_architecture_names_is_there():
    named = re.findall(r"`(\w+/[\w/]+(?:\.\w+)?)`", page("architecture.md"))
    assert named
    for name in named:
        places = ROOT / name, ROOT / "engine/beamroom" / name, ROOT / "gui/beamroom_gui" / name.removeprefix("gui/")
        assert any(place.exists() for place in places), name
