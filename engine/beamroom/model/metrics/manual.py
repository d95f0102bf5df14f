"""The table of metrics, as the manual prints it."""

import math

from beamroom.model.metrics import FIGURES, Metric

_START = "<!-- From here to the end mark, written by: python -m beamroom.model.metrics docs/commands.md -->\n"
_END = "<!-- End of the table of metrics. -->\n"


def _range_in_words(metric: Metric) -> str:
    least, most = metric.range
    if metric.capped_by:
        return f"{least:g} to `{metric.capped_by}`"
    if math.isfinite(least) and math.isfinite(most):
        return f"{least:g} to {most:g}"
    if math.isfinite(least):
        return f"from {least:g}"
    if math.isfinite(most):
        return f"up to {most:g}"
    return "any"


def with_current_table(page: str) -> str:
    """A Markdown page, with the table between its two marks written anew."""
    before, rest = page.split(_START)
    _, after = rest.split(_END)
    lines = ["", "| in `--json` | unit | range | meaning, as a mean over slots |", "|---|---|---|---|"]
    for metric in FIGURES.values():
        lines.append(f"| `{metric.name}` | {metric.unit} | {_range_in_words(metric)} | {metric.meaning} |")
    return before + _START + "\n".join(lines) + "\n\n" + _END + after
