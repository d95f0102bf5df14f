"""Options that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from beamroom.common.errors import naming
from beamroom.model.objectives import OBJECTIVES
from beamroom.solvers import settings
from beamroom.solvers.registry import BUILT_IN

if TYPE_CHECKING:
    from beamroom.simulation.scene import Scene

ScenarioName = Annotated[
    str, Argument(metavar="SCENARIO", help="A TOML file, a snapshot, or a built-in, such as arena, arcade or paper.")
]
Overrides = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a scenario key, such as radio.power_dbm=20.")
]
Traces = Annotated[Path | None, Option(help="A file or folder of head traces. Without it, gaze is synthetic.")]
VideoName = Annotated[str | None, Option("--video", help="Which video of the traces. The first by default.")]
FormatName = Annotated[str | None, Option("--format", help="The traces' format, if it is not recognised.")]
AngleUnit = Annotated[Literal["deg", "rad"] | None, Option(help="Of a table whose header does not say.")]
TimeUnit = Annotated[Literal["s", "ms", "us", "ns"] | None, Option(help="Of a table whose header does not say.")]
PositionUnit = Annotated[
    Literal["m", "cm", "mm", "in", "ft"] | None, Option(help="Of a table whose header does not say.")
]
Axes = Annotated[
    Literal["unity", "opengl", "z-up", "unreal", "opencv", "z-up-camera"] | None,
    Option(help="Of a table's positions, quaternions, Euler angles or vectors."),
]
Columns = Annotated[
    str | None,
    Option(metavar="NAMES", help="A table's columns: all in order, as time,yaw,pitch; or some, as time=clock,yaw=3."),
]
FrameRate = Annotated[float | None, Option(min=0.001, metavar="HZ", help="Of a table that has no times.")]
Orientation = Annotated[
    Literal["angles", "quaternion", "direction"] | None, Option(help="Which to read, where a table has several.")
]
QuaternionOrder = Annotated[Literal["xyzw", "wxyz"] | None, Option(help="Where its parts are numbered or listed.")]
PitchFrom = Annotated[
    Literal["horizon", "top", "bottom"] | None, Option(help="Where pitch is 0. From a pole, level is 90 degrees.")
]
FlipYaw = Annotated[bool, Option("--flip-yaw", help="Mirror the traces left to right.")]
FlipPitch = Annotated[bool, Option("--flip-pitch", help="Mirror the traces top to bottom.")]
SOLVER_HELP = f"{', '.join(BUILT_IN)}, your own FILE.py:FUNCTION, or a trained FILE.safetensors."
Objective = Annotated[str, Option(parser=str.lower, metavar=f"[{'|'.join(OBJECTIVES)}]")]
Effort = Annotated[settings.Effort, Option(help="thorough tries many more starts.")]
Device = Annotated[settings.Device, Option()]
Force = Annotated[bool, Option("--force", help="Replace what is at --out, even if Beamroom did not write it.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]


def listed(given: Sequence[str] | None) -> list[str]:
    """The choices of an option that may be repeated, or list them with commas."""
    return [word.strip() for each in given or () for word in each.split(",") if word.strip()]


def changes_from(overrides: list[str] | None) -> dict[str, Any]:
    """The values of `--set`, by their dotted keys."""
    from beamroom.scenario import parse_override

    with naming("--set"):
        return dict(map(parse_override, overrides or ()))


def scene_from(scenario: str, overrides: list[str] | None, traces: Path | None, **audience: Any) -> Scene:
    """Open a command's scene. `audience` holds the options on traces, which are None or False unless given."""
    from beamroom.io.sources import open_scene

    changes = changes_from(overrides)
    changes |= {f"audience.{key}": value for key, value in audience.items() if value}
    return open_scene(scenario, changes, traces=traces)
