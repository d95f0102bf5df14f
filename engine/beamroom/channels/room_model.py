"""Channel models that compute a slot from a scenario and the people in it."""

import pkgutil
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from beamroom.channels.ageing import aged
from beamroom.channels.cells import joined_channels
from beamroom.channels.estimation import Variances, estimated, variances_by_entry
from beamroom.channels.links import Channels, Links, Probing
from beamroom.model.network import Network
from beamroom.model.problem import Problem
from beamroom.scenario import Scenario
from beamroom.scenario.poses import Poses
from beamroom.video.sphere import to_vectors
from beamroom.video.tiles import requested_tiles


def facing(heading_deg: float, gaze_deg: np.ndarray) -> np.ndarray:
    """(N, 3) unit vectors in the room, where longitude 0 has that heading. Turning right is clockwise from above."""
    return to_vectors(heading_deg - gaze_deg[:, 0], gaze_deg[:, 1])


@dataclass(frozen=True)
class RoomModel(ABC):
    """A `ChannelModel` of which a subclass need give only `channels`."""

    scenario: Scenario

    @abstractmethod
    def channels(self, poses: Poses, slot: int, probing: Probing | None = None) -> Channels:
        """The three hops and the link budgets. They may depend on the scenario, `poses` and `slot` alone.

        The scenario has one station: where there are several, this is called for each one's cell.
        """

    def links(self, poses: Poses, probing: Probing | None = None) -> Links:
        """The link budgets alone, which a model may be able to give more quickly."""
        return self.channels(poses, 0, probing).links

    @property
    def label(self) -> str:
        return f"{self.scenario.radio.model} model"

    def problem(self, slot: int, poses: Poses, network: Network | None = None) -> tuple[Problem, Links]:
        scenario = self.scenario
        video = scenario.video
        if network:
            channels = joined_channels(
                lambda cell, own: replace(self, scenario=cell).channels(own, slot), scenario, poses, network
            )
        else:
            channels = self.channels(poses, slot)
        pilot_ms = 0 if network else scenario.pilot_ms  # a network's come out of each station's airtime
        sees_picture = np.equal.outer(scenario.pictures, range(scenario.picture_count))
        tiles = poses.forecast.tiles if poses.forecast else requested_tiles(poses.gaze_deg, video, poses.roll_deg)
        # The players' pictures lie one under another.
        requests = sees_picture[:, :, None] & tiles[:, None]
        bits = np.array([panel.phase_bits for panel in scenario.irs], np.uint8)
        problem = Problem(
            direct=channels.direct,
            irs_user=channels.irs_user,
            bs_irs=channels.bs_irs,
            requests=requests.reshape(len(requests), -1),
            power_w=scenario.power_w,
            noise_w=scenario.noise_w,
            bandwidth_hz=scenario.radio.bandwidth_mhz * 1e6,
            window_s=(video.window_ms - pilot_ms) / 1e3,
            tile_s=video.tile_s,
            kappa=video.kappa,
            bitrates_mbps=np.array(video.bitrates_mbps),
            tile_rows=video.tile_rows * scenario.picture_count,
            tile_columns=video.tile_columns,
            phase_bits=np.repeat(bits, np.array([panel.elements for panel in scenario.irs], int)),
            rate_cap=scenario.radio.rate_cap,
            turns=scenario.radio.turns,
            turn_gap_s=scenario.radio.turn_gap_us / 1e6,
            network=network,
            standard=scenario.radio.air_interface,
        )
        return problem, channels.links

    def error_variances(self, truth: Problem) -> Variances:
        """The variance of each channel entry's estimate. By default the error is relative to the entry itself."""
        return variances_by_entry(truth, self.scenario.radio.csi_error)

    def estimate(self, truth: Problem, slot: int, older: Problem | None = None) -> Problem | None:
        radio = self.scenario.radio
        measured = truth if older is None else aged(older, truth, radio.csi_margin)
        if radio.csi_error:
            return estimated(measured, self.error_variances(measured), self.scenario, slot)
        return None if older is None else measured

    def budget_db(self, slot: int) -> float:
        return self.scenario.budget_db

    def notes(self) -> list[str]:
        return []


def model_of(scenario: Scenario) -> RoomModel:
    return pkgutil.resolve_name(scenario.radio.listing.model_class)(scenario)
