import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from beamroom import InputError, complete, load_snapshot, open_scene, run, solve
from support import assert_feasible, random_problem

EXAMPLE = Path(__file__).parents[3] / "examples" / "zero_forcing.py"


def solver(tmp_path, body):
    path = tmp_path / "mine.py"
    path.write_text(
        f"import dataclasses, beamroom\n\ndef solve(problem):\n    s = beamroom.solve(problem)\n    {body}\n"
    )
    return f"{path}:solve"


@pytest.mark.parametrize("options", [{}, {"scheme": "noum"}, {"scheme": "unicast"}, {"phases": "random"}])
def test_the_example_is_short_and_feasible(options):
    problem = random_problem(snr_db=25, phase_bits=np.array([2]))
    assert_feasible(problem, solution := solve(problem, solver=f"{EXAMPLE}:solve", **options))
    assert 0 < solution.utility < solve(problem, **options).utility
    assert len(EXAMPLE.read_text().splitlines()) <= 20


def test_completing_drops_the_user_who_holds_the_others_down():
    problem = random_problem(users=3, antennas=1, elements=0, wanted=1, tiles=2, direct=np.array([[9.0], [0.1], [9]]))
    solution = complete(problem, [[1, 0, 0, 0]], common_share=[0.5, 0.5])
    assert_feasible(problem, solution)
    assert solution.served.tolist() == [True, False, True]
    assert solution.utility == 44


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return dataclasses.replace(s, beams=2 * s.beams)", "C2 transmit power: 4 W, of 1 W allowed"),
        ("return beamroom.complete(problem, s.beams, s.phases, s.common_share + 1)", "C4 common shares"),
        ("problem.direct[:] *= 9; return beamroom.solve(problem)", "C8 every tile arrives"),
        ("return dataclasses.replace(s, beams=s.beams.T)", r"beams: has the shape \(5, 4\), and should have \(4, 5\)"),
        ("return dataclasses.replace(s, phases=s.phases * float('nan'))", "phases: NaN"),
        ("return s.beams", "should return a Solution"),
        ("return 1 / 0", "line 5: ZeroDivisionError"),
        ("raise SystemExit(0)", "SystemExit"),
        ("return (", "SyntaxError"),
    ],
)
def test_faults_are_named(tmp_path, body, words):
    with pytest.raises(InputError, match=f"mine.py.*{words}"):
        solve(random_problem(), solver=solver(tmp_path, body))


def test_claims_and_prints_count_for_nothing(command, tmp_path):
    mine = solver(tmp_path, "print('hello'); return dataclasses.replace(s, utility=1e9, solve_seconds=1e-12)")
    status, out, err = command("run", "paper", "--slots", 2, "--solver", mine, "--json")
    assert status == 0
    assert err.count("hello") == 2
    assert json.loads(out)["utility"] == run("paper", 2)["utility"]
    assert json.loads(out)["solve_ms"] > 0.1


def test_a_file_never_runs_the_solver_that_it_names(command, tmp_path):
    ran = tmp_path / "ran"
    result = tmp_path / "run.h5"
    run("paper", 2, solver=solver(tmp_path, f"open({str(ran)!r}, 'w').close(); return s"), out=result)
    ran.unlink()
    snapshot = load_snapshot(result)
    with pytest.raises(InputError, match="never run by itself"):
        run(snapshot.scene, 3, **vars(snapshot.settings))
    assert [command(*line)[0] for line in (("run", result, "--slots", 3), ("score", result), ("solve", result))] == [
        0
    ] * 3
    assert len(snapshot.frames) == 2
    assert not ran.exists()


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    path = tmp_path_factory.mktemp("result") / "run.h5"
    run(
        open_scene("arena", {"base_station.antennas": 4, "radio.turns": 1, "radio.subbands": 1}),
        3,
        scheme="noum",
        out=path,
    )
    return path


def test_scoring_a_good_solution(command, result):
    status, out, _ = command("score", result, result, "--json")
    with h5py.File(result) as file:
        assert status == 0
        assert json.loads(out)["violations"] == []
        assert json.loads(out)["sum_rate"] == pytest.approx(file["metrics/sum_rate"][()].mean())
    assert load_snapshot(result).frames[1].solution.common_split.any()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "change", "constraint"),
    [
        ("bitrate_mbps", lambda v: v * 0.97, "C1 bitrate on the ladder"),
        ("bitrate_mbps", lambda v: np.maximum(v, 2), "C1 no bitrate where none is due"),
        ("beams", lambda b: b * 1.001, "C2"),
        ("common_share", lambda c: c * 1.01, "C4"),
        ("common_share", lambda c: c - 0.01, "C5"),
        ("private_share", lambda p: p * 1.01, "C6"),
        ("private_share", lambda p: p - 0.01, "C7"),
        ("phases", lambda p: p[::-1], "C8"),
        ("phases", lambda p: p - 2 * np.pi, "C9"),
        ("common_split", lambda s: 0 * s, "noum shares only"),
        ("utility", lambda u: u + 1, "stated utility"),
    ],
)
def test_scoring_names_each_violation_and_its_slot(command, result, tmp_path, name, change, constraint):
    with h5py.File(shutil.copy(result, tmp_path / "bad.h5"), "r+") as file:
        file[f"solution/{name}"][1] = change(file[f"solution/{name}"][1])
    status, out, _ = command("score", result, tmp_path / "bad.h5", "--json")
    (found,) = [each for each in json.loads(out)["violations"] if each["constraint"].startswith(constraint)]
    assert status == 1
    assert found["slots"] == [1]
    assert constraint in command("score", tmp_path / "bad.h5")[1]


def test_scoring_refuses_the_solution_of_another_problem(command, result, tmp_path):
    run("paper", 3, out=tmp_path / "other.h5")
    status, _, err = command("score", result, tmp_path / "other.h5")
    assert status == 2
    assert "other.h5: /solution/beams has the shape (3, 6, 7), and should have (3, 4, 7)" in err
