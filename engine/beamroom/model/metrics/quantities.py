"""The labels and units of one slot's numbers, as files store them and curves show them."""

from typing import NamedTuple

from beamroom.model.metrics import headsets, service, streams
from beamroom.model.metrics.metric import Metric


class Quantity(NamedTuple):
    label: str
    unit: str | None = None  # flags and indices have none
    is_by_user: bool = False


def _as_in_a_run(metric: Metric, is_by_user: bool = False) -> Quantity:
    return Quantity(metric.label, metric.unit, is_by_user)


# The fields of the evaluator's `Metrics` that a result stores, under /metrics.
STORED = {
    "utility": Quantity(service.UTILITY.label, "Mbps"),
    "sum_rate": _as_in_a_run(streams.SUM_RATE),
    "distinct_rate": _as_in_a_run(streams.DISTINCT_RATE),
    "common_rate": _as_in_a_run(streams.COMMON_RATE),
    "limiter": Quantity("Who sets the common rate"),
    "saturated": Quantity("Saturated"),
    "served": Quantity("Served", is_by_user=True),
    "common_sinr": Quantity("Common SINR", "ratio", is_by_user=True),
    "private_sinr": Quantity("Private SINR", "ratio", is_by_user=True),
    "bitrate_mbps": Quantity("One tile (Mbps)", "Mbps", is_by_user=True),
    "common_mbps": Quantity("Its common part (Mbps)", "Mbps", is_by_user=True),
    "quality_mbps": Quantity("Quality (Mbps)", "Mbps", is_by_user=True),
    "supply_mbps": Quantity("Carried for the headset (Mbps)", "Mbps", is_by_user=True),
}
# And these too, where the radio has a standard.
UNDER_A_STANDARD = {
    "mcs": Quantity("MCS", is_by_user=True),
    "phy_mbps": Quantity("PHY rate (Mbps)", "Mbps", is_by_user=True),
}
_DERIVED = {
    "headset_mbps": _as_in_a_run(headsets.BY_USER, is_by_user=True),
    "common_sinr_db": Quantity("Common SINR (dB)", "dB", is_by_user=True),
    "private_sinr_db": Quantity("Private SINR (dB)", "dB", is_by_user=True),
    "station": Quantity("Station", is_by_user=True),
    "airtime_percent": Quantity("Its airtime (%)", "%", is_by_user=True),
}
QUANTITIES = STORED | UNDER_A_STANDARD | _DERIVED

# The first plot is twice as tall, and the others fill two rows of three beside it.
_PLOTTED = (
    "headset_mbps",
    "private_sinr_db",
    "bitrate_mbps",
    "common_rate",
    "common_sinr_db",
    "common_mbps",
    "utility",
)
CURVE_TITLES = {name: QUANTITIES[name].label for name in _PLOTTED}
# With several stations, these make one more column.
STATION_TITLES = {name: QUANTITIES[name].label for name in ("station", "airtime_percent")}


def curve_titles(stations: int) -> dict[str, str]:
    return CURVE_TITLES | STATION_TITLES if stations > 1 else CURVE_TITLES


def curve_rows(stations: int) -> list[list[str]]:
    """The names of the plots in each of the two rows. The first is in both."""
    lead, *others = CURVE_TITLES
    rows = [lead, *others[: len(others) // 2]], [lead, *others[len(others) // 2 :]]
    return [[*row, name] if stations > 1 else row for row, name in zip(rows, STATION_TITLES, strict=True)]
