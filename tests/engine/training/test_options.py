from typing import get_type_hints

import pytest

from beamroom import InputError, train
from beamroom.api.training import RecipeOptions
from beamroom.solvers.policies.recipe import Recipe
from beamroom.training.schedule import is_check, learning_rate_factor


def test_the_typed_keywords_are_the_recipes():
    fields = {name: field.annotation for name, field in Recipe.model_fields.items() if name != "method"}
    assert get_type_hints(RecipeOptions) == fields


def test_a_misspelt_keyword_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(InputError, match="episode: unknown key"):
        train(tmp_path / "mine.safetensors", episode=3)
    assert not any(tmp_path.iterdir())


def test_checks_are_even_and_the_last_is_at_the_end():
    assert [done for done in range(1, 11) if is_check(done, 10, 3)] == [4, 7, 10]


def test_the_learning_rate_falls_over_the_second_half():
    assert [learning_rate_factor(done) for done in (0, 0.5, 0.75, 1)] == [1, 1, 0.5, 0]
