import pytest

from beamroom import InputError, ao_iterations, open_scene, problem_at, violations


def in_a_room(subbands):
    return problem_at(open_scene("arena", {"irs.0.rows": 2, "radio.turns": 8, "radio.subbands": subbands}))


def test_an_iterate_is_one_turn_even_where_more_are_allowed():
    problem = in_a_room(subbands=1)
    solution = next(ao_iterations(problem))
    assert solution.turn_share is None
    assert violations(problem, solution) == []


def test_subbands_are_refused_with_the_setting_that_helps():
    with pytest.raises(InputError, match=r"radio\.subbands = 1"):
        next(ao_iterations(in_a_room(subbands=2)))
