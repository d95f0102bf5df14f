"""What can be chosen about a predictor's training. Importing this does not load torch."""

from typing import NamedTuple

from pydantic import BaseModel, ConfigDict, Field


class GazeRecipe(BaseModel):
    """With `from_scratch`, the defaults train the shipped model."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    seed: int = Field(0, ge=0, lt=2**62)
    steps: int = Field(6000, ge=1, le=10**7)  # each on one batch
    batch: int = Field(512, ge=1, le=65_536)
    examples: int = Field(500_000, ge=1000, le=5_000_000)
    learning_rate: float = Field(3e-3, gt=0, le=1)  # it falls to zero over the second half
    weight_decay: float = Field(0.05, ge=0, le=1)
    synthetic_share: float = Field(0.15, ge=0, lt=1)  # of the examples, beside those from real traces
    from_scratch: bool = False  # or else from the shipped weights
    checks: int = Field(12, ge=1, le=10_000)  # how many times the held-out examples are scored


class GazeCheck(NamedTuple):
    """The held-out loss after so many steps, and the training time until then."""

    step: int
    seconds: float
    loss: float
