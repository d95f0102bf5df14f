"""An experiment's results as charts."""

from beamroom.experiments.results import Results
from beamroom.model.metrics import METRICS
from beamroom.plotting.chart import Chart, Point
from beamroom.scenario.keys import key_label

_WIDE_SPREAD = 30  # the ratio of the highest mean to the lowest, past which an axis may turn logarithmic
_NOT_RECORDED = "These runs are from before this figure was recorded, or too short for it. Run the experiment again"


def caption(results: Results) -> str:
    about = results.description
    words = f"{about['channel_model']} model, {about['audience']}; 95% intervals, {about['replicates']} replicates"
    if results.missing:
        words += f"; {results.missing} runs are missing"
    return words


def chart_of(results: Results, metric: str) -> Chart:
    """A metric along the swept key, or as a bar for each variant of a comparison."""
    about = METRICS[metric]
    series = {
        column[0].variant: [Point(cell.value, cell.estimate(metric), cell.saturated, cell.outage) for cell in column]
        for column in zip(*results.grid, strict=True)
    }
    means = [point.estimate.mean for points in series.values() for point in points if point.estimate.size]
    is_wide = max(means, default=0) > _WIDE_SPREAD * min(means, default=0)
    y_label = about.label
    if about.axis_label:
        y_label = about.axis_label.format(target_mbps=results.description["target_mbps"])
    return Chart(
        x_label=key_label(results.key) if results.key else "",
        y_label=y_label,
        series=series,
        bars=not results.key,
        log_y=about.may_span_decades and is_wide,
        caption=caption(results) if results.recorded([metric]) else _NOT_RECORDED,
    )


def by_user(results: Results, metric: str, y_label: str, row: int = 0) -> Chart:
    """A group of bars for each user, of a figure that is a list by user, at one value of the swept key."""
    series = {
        cell.variant: [Point(number, estimate) for number, estimate in enumerate(cell.by_user(metric), 1)]
        for cell in results.grid[row]
    }
    return Chart("User, from the highest bitrate to the lowest", y_label, series, bars=True, caption=caption(results))
