"""The link and the training. The paper's available text gives no numbers, so every default is ours."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from beamroom.scenario.fields import Count, Number, Section

Place = Annotated[Number, Field(ge=-1000, le=1000)]
Decibels = Annotated[Number, Field(ge=-20, le=60)]


class System(Section):
    irs_m: tuple[Place, Place] = Field((2.0, 1.0), title="IRS at", description="The access point is at 0, 0.")
    receiver_m: Number = Field(20.0, ge=2, le=1000, title="Receiver at", description="Along x.")
    antennas: Count = Field(4, ge=1, le=16, title="Antennas")
    elements: Count = Field(32, ge=1, le=512, title="IRS elements")
    element_uw: Number = Field(15.0, ge=0.001, le=1e5, title="An element needs (µW)")
    efficiency: Number = Field(0.5, ge=0.01, le=1, title="Harvest efficiency")
    target_db: tuple[Decibels, Decibels] = Field(
        (20.0, 30.0), title="SNR target", description="Each slot draws its own between these."
    )
    error: Number = Field(
        0.0, ge=0, lt=1, title="Channel error", description="Of the IRS's channels, as a share of their norm."
    )
    noise_dbm: Number = Field(-70.0, ge=-150, le=0, title="Noise")
    rician_db: Number = Field(10.0, ge=-30, le=60, title="Rician factor")
    gain_at_1m_db: Number = Field(-30.0, ge=-100, le=0, title="Gain at 1 m")
    direct_exponent: Number = Field(3.5, ge=1, le=6, title="Exponent, direct")
    feed_exponent: Number = Field(2.0, ge=1, le=6, title="Exponent, to IRS")
    reflected_exponent: Number = Field(2.4, ge=1, le=6, title="Exponent, from IRS")
    held_out_slots: Count = Field(1000, ge=2, le=2000, title="Slots to score")
    held_out_sdr: Count = Field(8, ge=0, le=2000, title="Of those, by SDR", description="SDR is too slow for all.")
    held_out_seed: Count = Field(0, ge=0, lt=2**31, title="Seed")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.target_db[0] > self.target_db[1]:
            raise ValueError("target_db: the lower target must come first")
        return self


class Recipe(Section):
    seeds: Count = Field(3, ge=1, le=20)
    steps: Count = Field(4000, ge=200, le=200_000)
    width: Count = Field(64, ge=4, le=512)
    batch: Count = Field(64, ge=1, le=4096)
    discount: Number = Field(0.5, ge=0, lt=1)
    roaming: Number = Field(0.5, ge=0, le=1)  # the share of steps with the IRS elsewhere, for those that give rho only


PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "robust": {"error": 0.1},
    "textbook": {"antennas": 2, "elements": 20, "irs_m": (5, 1), "target_db": (10, 10), "noise_dbm": -80},
}
