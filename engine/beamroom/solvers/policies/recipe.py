"""What can be chosen about training. Importing this does not load torch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from beamroom.common.errors import InputError

Method = Literal["grail", "supervised"]


class Recipe(BaseModel):
    """The defaults train the shipped models. Symbols are the paper's."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    method: Method = "grail"
    seed: int = Field(0, ge=0, lt=2**63)
    episodes: int = Field(800, ge=1, le=10**7)  # T_max; each is a batch of slots
    slots: int = Field(16, ge=1, le=4096)  # in an episode
    epochs: int = Field(50, ge=2, le=500)  # tau_max
    width: int = Field(64, ge=4, le=512)
    learning_rate: float = Field(1e-3, gt=0, le=1)  # alpha; it falls to zero over the second half
    minibatch: int = Field(128, ge=1, le=8192)  # M_D
    updates: int = Field(2, ge=1, le=1000)  # for each episode
    critics: int = Field(6, ge=1, le=16)  # V
    q_steps: int = Field(5, ge=1, le=500)  # q
    discount: float = Field(0.95, gt=0, le=1)  # gamma
    soft_update: float = Field(0.01, gt=0, le=1)  # kappa of (31)
    actor_delay: int = Field(2, ge=1, le=100)  # delta
    noise: float = Field(0.03, ge=0, le=1)  # sigma_epl
    warm_up: int = Field(4, ge=0, le=1000)  # episodes of random actions
    demonstrations: int = Field(128, ge=1, le=1024)  # D, in batches of slots
    critic_weight: float = Field(1e-3, ge=0)  # omega_1
    imitation_weight: float = Field(0.003, ge=0)  # omega_2
    reward_gradient_weight: float = Field(1.0, ge=0)  # not in the paper: with 0, this is Algorithm 1
    smooth_reward: bool = True  # (19), or else the utility after rounding down
    held_out: int = Field(24, ge=1, le=1024)  # batches of slots that are never trained on
    checks: int = Field(16, ge=1, le=10_000)  # how many times the held-out slots are scored, and a checkpoint saved


class Check(NamedTuple):
    """Held-out scores after so many episodes, and the training time until then."""

    episode: int
    seconds: float
    reward: float
    utility: float
    sum_rate: float


def recipe_from(**changes: object) -> Recipe:
    return validated_recipe(Recipe, changes)


def validated_recipe[Kind: BaseModel](kind: type[Kind], changes: Mapping[str, object]) -> Kind:
    try:
        return kind.model_validate(changes)
    except ValidationError as error:
        first = error.errors()[0]
        cause = first["msg"].replace("Input should", "must")
        if first["type"] == "extra_forbidden":
            cause = f"unknown key; the keys are {', '.join(kind.model_fields)}"
        raise InputError(f"{first['loc'][0]}: {cause}") from None


def checkpoint_path(model: Path) -> Path:
    return model.with_suffix(".checkpoint")
