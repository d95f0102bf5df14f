"""The cell and the training. Descriptions say "Ours" where a default is not the paper's."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from beamroom.scenario.fields import Count, Number, Section

AREA_M = 100.0
SERVER_M = (0.0, 0.0, 40.0)
SHADOW_M = ((60.0, 80.0), (90.0, 100.0))  # the corners of where shadowed users are drawn
Place = Annotated[Number, Field(ge=0, le=AREA_M)]


class System(Section):
    power_dbm: Number = Field(43.0, ge=0, le=80, title="Server power")
    bandwidth_mhz: Number = Field(20.0, ge=0.1, le=10_000, title="Bandwidth", description="Ours. The paper has 2.")
    cpu_ghz: Number = Field(20.0, ge=0.1, le=10_000, title="Server CPU", description="Ours. The paper has 10.")
    deadline_s: Number = Field(0.5, ge=0.01, le=100, title="Deadline")
    uplink_dbm: Number = Field(26.99, ge=-10, le=50, title="User power")
    ris_m: tuple[Place, Place] = Field((75.0, 100.0), title="RIS at", description="It is 20 m up.")
    users: Count = Field(10, ge=1, le=32, title="Users")
    shadowed: Count = Field(1, ge=0, le=32, title="Shadowed users", description="Ours. They are the first users.")
    shadow_db: Number = Field(25.0, ge=0, le=60, title="Their direct loss", description="Ours.")
    antennas: Count = Field(64, ge=1, le=128, title="Antennas")
    elements: Count = Field(16, ge=1, le=64, title="RIS elements")
    slots: Count = Field(20, ge=2, le=100, title="Slots of a scene", description="Ours. The paper has 100.")
    prompt_slots: Count = Field(5, ge=1, le=20, title="Of those, the prompt", description="Ours. The paper has 10.")
    held_out_scenes: Count = Field(50, ge=2, le=1000, title="Scenes to score")
    held_out_seed: Count = Field(0, ge=0, lt=2**31, title="Seed")

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.users > self.antennas:
            raise ValueError(f"users: zero forcing serves at most one for each of the {self.antennas} antennas")
        if self.shadowed > self.users:
            raise ValueError(f"shadowed: there are only {self.users} users")
        if self.prompt_slots >= self.slots:
            raise ValueError(f"prompt_slots: must be fewer than the scene's {self.slots} slots")
        return self


class Recipe(Section):
    seeds: Count = Field(3, ge=1, le=20)
    scenes: Count = Field(1000, ge=1, le=10_000)
    episodes: Count = Field(1, ge=1, le=100)  # of each scene
    optimiser_steps: Count = Field(100, ge=1, le=2000)  # for each demonstration
    blocks: Count = Field(2, ge=1, le=12)
    width: Count = Field(64, ge=4, le=256, multiple_of=4)
    context: Count = Field(5, ge=1, le=50)  # slots
    correction: bool = True  # predict a change to the prompt's mean action, rather than the action
    steps: Count = Field(1000, ge=20, le=10**6)
    batch: Count = Field(32, ge=1, le=1024)
    learning_rate: Number = Field(2e-3, gt=0, le=1)  # at the peak of one cycle
    rom_steps: Count = Field(4000, ge=20, le=10**6)

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        if self.scenes * self.episodes > 10_000:
            raise ValueError("episodes: the limit is 10,000 over all scenes")
        return self


_PAPER_TRAINING: dict[str, Any] = {
    "slots": 100,
    "prompt_slots": 10,
    "scenes": 40,
    "episodes": 100,
    "blocks": 12,
    "context": 20,
    "correction": False,
    "batch": 640,
    "learning_rate": 1e-4,
    "held_out_scenes": 3,
}
PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "paper": _PAPER_TRAINING | {"bandwidth_mhz": 2, "cpu_ghz": 10, "shadowed": 0},
    "paper-training": _PAPER_TRAINING,
    "hard": {"shadowed": 2, "elements": 32},
}
