"""An experiment's results as charts."""

from beamroom.experiments.results import Results
from beamroom.model.metrics import METRICS
from beamroom.plotting.chart import Chart, Point
from beamroom.scenario.editing import key_label


def caption(results: Results) -> str:
    about = results.description
    partial = f"; {results.missing} runs are missing" * bool(results.missing)
    return (
        f"{about['channel_model']} model, {about['audience']}; 95% intervals, {about['replicates']} replicates{partial}"
    )


def chart_of(results: Results, metric: str) -> Chart:
    series = {
        column[0].variant: [Point(cell.value, cell.estimate(metric), cell.saturated, cell.outage) for cell in column]
        for column in zip(*results.grid, strict=True)
    }
    means = [point.estimate.mean for points in series.values() for point in points if point.estimate.size]
    log_y = metric == "solve_ms" and max(means, default=0) > 30 * min(means, default=0)
    label = METRICS[metric].label
    if metric == "time_at_target":
        label = f"Time at {results.description['target_mbps']:g} Mbps a tile or more (fraction)"
    about = caption(results)
    if not results.recorded([metric]):
        about = "These runs are from before this figure was recorded. Run the experiment again for it"
    return Chart(key_label(results.key) if results.key else "", label, series, not results.key, log_y, about)


def by_user(results: Results, metric: str, y_label: str, row: int = 0) -> Chart:
    """For a metric that has a figure for each user."""
    series = {
        cell.variant: [Point(number, estimate) for number, estimate in enumerate(cell.by_user(metric), 1)]
        for cell in results.grid[row]
    }
    return Chart("User, from the highest bitrate to the lowest", y_label, series, True, False, caption(results))
