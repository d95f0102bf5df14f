import re
from pathlib import Path

import pytest

from beamroom.scenario import Scenario, from_toml
from beamroom.scenario.editing import section_type
from beamroom.video.formats import FORMATS

ROOT = Path(__file__).parents[1]


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(blocks("python.md", "python")), names)
    assert names["solution"].status == "feasible"
    assert (tmp_path / "run.h5").exists()


def test_the_example_scenario_loads_and_every_key_is_documented():
    assert from_toml(blocks("scenario.md", "toml")[0], ROOT).irs
    for top in Scenario.model_fields:
        for key in getattr(section_type((top,)), "model_fields", [top]):
            assert re.search(rf"\b{key}\b", page("scenario.md")), key


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_documented(name):
    assert f"`{name}`" in page("datasets.md")
