"""A survey's table and plot, as files."""

from collections.abc import Sequence
from pathlib import Path

from beamroom.common.errors import InputError
from beamroom.common.outputs import claim, headed, marked, save_figure
from beamroom.io.tables import write_csv
from beamroom.planning.survey import Survey

PLOT_KINDS = {".png": "PNG picture", ".pdf": "PDF", ".svg": "SVG"}
_TABLE = headed(
    "a table of path gains", "x_m,y_m,z_m,gain_db(,(predicted_dbm,measured_dbm|measured_db),difference_db)?"
)
_PLOT = marked("a plot of a site survey")
_DECIMALS = 4
_DPI = 300
_MANY_POINTS = 2000  # from here on the dots are small, and a vector file holds them as one picture


def claim_table(path: Path, inputs: Sequence[Path | None], force: bool) -> None:
    if path.suffix.lower() != ".csv":
        raise InputError(f"{path}: the table's name should end in .csv")
    claim(path, _TABLE, inputs, force)


def claim_plot(path: Path, inputs: Sequence[Path | None], force: bool) -> None:
    if path.suffix.lower() not in PLOT_KINDS:
        raise InputError(f"{path}: the plot's name should end in one of {', '.join(PLOT_KINDS)}")
    claim(path, _PLOT, inputs, force)


def save_table(survey: Survey, path: Path) -> None:
    write_csv(path, survey.rows(_DECIMALS))


def save_plot(survey: Survey, path: Path) -> None:
    """Measured against predicted, with the line on which they are equal, and that line moved by the bias."""
    from matplotlib.figure import Figure

    from beamroom.plotting.figures import COLUMN_MM, MM_PER_INCH, styled

    signal, agreement = survey.points.signal, survey.agreement
    if signal is None or agreement is None:
        raise InputError("there is nothing to plot, since no point has both a path and a measured signal")
    predicted, measured = survey.pairs
    ends = survey.span
    is_crowded = agreement.points >= _MANY_POINTS
    with styled():
        figure = Figure((COLUMN_MM / MM_PER_INCH,) * 2, layout="constrained")
        axes = figure.subplots()
        axes.plot(predicted, measured, "o", color="#0072b2", markersize=1 if is_crowded else 3, rasterized=is_crowded)
        axes.plot(ends, ends, color="black", linewidth=0.8, label="equal")
        axes.plot(ends, ends + agreement.bias_db, "--", color="#d55e00", linewidth=0.8, label="with the bias")
        axes.set(xlim=ends, ylim=ends, xlabel=f"Predicted ({signal.unit})", ylabel=f"Measured ({signal.unit})")
        axes.set_aspect("equal")
        axes.set_title(str(agreement), fontsize=7.5)
        axes.grid(linewidth=0.3, color="#cccccc")
        axes.legend(frameon=False, loc="upper left" if agreement.bias_db <= 0 else "lower right")
        save_figure(figure, path, _PLOT, dpi=_DPI)
