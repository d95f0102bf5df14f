import json

import pytest

from beamroom.benchmarks import corpus
from beamroom.benchmarks.corpus import Outcome


@pytest.mark.slow
@pytest.mark.parametrize("solver", ["fast", "ao", "grail", "supervised"])
def test_a_solver_does_as_well_as_in_the_recorded_run(command, solver):
    status, printed, _ = command("corpus", solver, "--json")
    assert status == 0, printed
    assert json.loads(printed)["solvers"][0]["cases"] >= 36


def test_one_user_fewer_is_worse_whatever_the_score():
    pairs = [(Outcome(3, 90.0), Outcome(4, 50.0)), (Outcome(4, 50.0), Outcome(4, 50.0))]
    found = corpus.compare("fast", pairs)
    assert found.same == 1
    assert found.better == 0
    assert found.worse == 1
    assert not found.holds


def test_a_record_that_is_beyond_reach_fails_the_command(command, tmp_path, monkeypatch):
    monkeypatch.setattr(corpus, "_DRAWS", {"fast": 1})
    monkeypatch.setattr(corpus, "_DRAWS_WITH_TURNS", {})
    path = tmp_path / "record.csv"
    assert command("corpus", "--out", path)[0] == 0
    assert command("corpus", "--against", path, "--exact")[0] == 0
    path.write_text(path.read_text().replace("\nfast/rs/utility/0,", "\nfast/rs/utility/0,1"))
    assert command("corpus", "--against", path)[0] == 1
