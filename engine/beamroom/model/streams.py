"""What the beams of each turn can carry."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from beamroom.model import rates
from beamroom.model.air import Air, Exchanges, RateTable
from beamroom.model.channel import turn_channels
from beamroom.model.problem import NO_CAP, Problem, Solution
from beamroom.model.schedule import Schedule

TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False)
class Heard:
    """The powers (K, B, N) that reach each user, over the noise."""

    common: np.ndarray
    own: np.ndarray
    rest: np.ndarray  # the other private beams, and the noise

    @classmethod
    def on(cls, channels: np.ndarray, schedule: Schedule) -> Heard:
        """channels: (K, B, N, Nt), in units of the noise."""
        received = channels @ schedule.beams
        power = received.real**2 + received.imag**2
        private = power[..., 1:]
        own = private * schedule.owns[:, None]
        return cls(power[..., 0], own.sum(-1), (private - own).sum(-1) + 1)

    @property
    def decodable(self) -> np.ndarray:
        """(K, N) the highest common rate that each user could decode (6, 7)."""
        return rates.rate(np, self.common / (self.own + self.rest)).mean(1)

    def private_rate(self, listens: np.ndarray) -> np.ndarray:
        """(K, N) the private rates (10). Whoever does not listen meets the common beam as interference."""
        return rates.rate(np, self.own / (self.rest + self.common * ~listens[:, None])).mean(1)


class Sent(NamedTuple):
    """How each of K turns is sent under a standard."""

    table: RateTable
    common_row: np.ndarray  # (K,) in the table
    private_row: np.ndarray  # (K, N)
    exchanges: Exchanges  # (K,)
    private_rate: np.ndarray  # (K, N) the payload that arrives, as a mean over the turn


@dataclass(frozen=True, eq=False)
class Streams:
    """The rates in each of K turns, in bit/s/Hz, as means over the sub-bands."""

    channels: np.ndarray  # (K, B, N, Nt), in units of the noise
    decodable: np.ndarray  # (K, N)
    private_capacity: np.ndarray  # (K, N), before the cap
    common_rate: np.ndarray  # (K,): the least that a listener decodes, within the cap
    decodes: np.ndarray  # (K, N) bool
    cap: float
    cap_per_stream: bool = False
    sent: Sent | None = None  # under a standard, where `common_rate` too is of payload

    @property
    def common_received(self) -> np.ndarray:
        """(K, N) the common rate, for those who decode it."""
        return self.common_rate[:, None] * self.decodes

    @property
    def private_rate(self) -> np.ndarray:
        """(K, N) within what the cap leaves of all that a headset decodes."""
        if self.sent:
            return self.sent.private_rate
        return np.minimum(self.private_capacity, self.cap if self.cap_per_stream else self.cap - self.common_received)


def streams_on(channels: np.ndarray, schedule: Schedule, cap: float) -> Streams:
    """The rates of a schedule on channels (K, B, N, Nt) in units of the noise."""
    heard = Heard.on(channels, schedule)
    decodable = heard.decodable
    listens = schedule.listens
    common_rate = decodable.min(1, where=listens, initial=cap) * listens.any(1)
    return Streams(channels, decodable, heard.private_rate(listens), common_rate, listens, cap)


def under_standard(problem: Problem, link: Streams, share: np.ndarray) -> Streams:
    """The payload of turns with these shares (K,), at the fastest MCS that each of their capacities allows."""
    air = Air(problem)
    weakest = link.decodable.min(1, where=link.decodes, initial=NO_CAP) * link.decodes.any(1)
    rows = air.row_for(np.column_stack((weakest, link.private_capacity)))
    phy_mbps = air.table.phy_mbps[rows]
    exchanges = air.exchanges(phy_mbps)
    turn_s = np.abs(share) * problem.window_s
    rate = phy_mbps * air.rate_per_mbps * (exchanges.data_time_s(turn_s) / (turn_s + 1e-300))[:, None]
    return replace(link, common_rate=rate[:, 0], sent=Sent(air.table, rows[:, 0], rows[:, 1:], exchanges, rate[:, 1:]))


def plain_rates(channel: np.ndarray, beams: np.ndarray, listening: np.ndarray, cap: float) -> tuple[float, np.ndarray]:
    """The common rate and the private rates (N,) of one turn on one band, for a channel in units of the noise."""
    common_sinr, private_sinr = rates.sinrs(*rates.received_parts(np, np.abs(channel @ beams) ** 2))
    common_rate = min(float(rates.rate(np, common_sinr[listening].min())), cap) if listening.any() else 0.0
    return common_rate, np.minimum(rates.rate(np, private_sinr), cap - common_rate)


def planned_streams(problem: Problem, solution: Solution, schedule: Schedule) -> Streams:
    """The rates that the base station counts on."""
    channels = (
        turn_channels(problem, schedule.phases, schedule.takes_part)
        / np.sqrt(problem.disturbance_w * problem.noise_margin)[:, None]
    )
    link = streams_on(channels, schedule, problem.highest_rate)
    if problem.standard:
        return under_standard(problem, link, schedule.share)
    common_rate = link.common_rate * (1 - problem.rate_margin)
    return replace(link, common_rate=common_rate, cap_per_stream=solution.cap_per_stream)


def received_streams(planned: Streams, truth: Problem, schedule: Schedule) -> Streams:
    """The rates on the true channels.

    A common stream is sent at the planned rate, and a listener who cannot decode it meets it as interference.
    Under a standard so is a private stream, which is lost if its MCS needs more than the channel gives.
    """
    channels = turn_channels(truth, schedule.phases, schedule.takes_part) / np.sqrt(truth.disturbance_w)[:, None]
    heard = Heard.on(channels, schedule)
    decodable = heard.decodable
    sent = planned.sent
    needed = sent.table.capacity[sent.common_row] if sent else planned.common_rate
    decodes = schedule.listens & (decodable >= needed[:, None] * (1 - TOLERANCE))
    private_capacity = heard.private_rate(decodes)
    if sent:
        arrives = private_capacity >= sent.table.capacity[sent.private_row] * (1 - TOLERANCE)
        sent = sent._replace(private_rate=sent.private_rate * arrives)
    return replace(
        planned, channels=channels, decodable=decodable, private_capacity=private_capacity, decodes=decodes, sent=sent
    )
