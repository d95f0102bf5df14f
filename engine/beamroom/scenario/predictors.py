"""How a predictor of gaze is named: a built-in one, FILE.safetensors, or FILE.py:FUNCTION."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import AfterValidator

from beamroom.common.wording import STORED

HOLD, LINEAR, LEARNED = BUILT_IN_PREDICTORS = ("hold", "linear", "learned")

_FILE = re.compile(r"(?P<file>.+\.py):(?P<function>\w+)|(?P<trained>.+\.safetensors)", re.IGNORECASE)


class PredictorFile(NamedTuple):
    path: Path
    function: str | None  # None for a trained file

    @property
    def name(self) -> str:
        return f"{self.path.as_posix()}:{self.function}" if self.function else self.path.as_posix()


def file_of(name: str) -> PredictorFile | None:
    """The user's file that a predictor's name stands for. A stored name stands for none."""
    if (found := _FILE.fullmatch(name)) is None:
        return None
    return PredictorFile(Path(found["file"] or found["trained"]).expanduser(), found["function"])


def with_path(name: str, change: Callable[[Path], Path]) -> str:
    """The predictor's name, with any path in it changed."""
    file = file_of(name)
    return file._replace(path=change(file.path)).name if file else name


def in_full(name: str) -> str:
    """The name with its file's whole path, so that a process in another folder finds it."""
    return with_path(name, Path.resolve)


def label_of(name: str) -> str:
    """The predictor without its folder."""
    return re.split(r"[/\\]", name)[-1]


def as_stored(name: str) -> str:
    """The name as read from a result, which must never make Beamroom run or load another file."""
    return label_of(name) + STORED if file_of(name) else name


def checked_name(name: str) -> str:
    name = name.strip()
    if name.lower() in BUILT_IN_PREDICTORS:
        return name.lower()
    if not file_of(name.removesuffix(STORED)):
        choices = ", ".join(BUILT_IN_PREDICTORS)
        raise ValueError(f"must be {choices}, FILE.py:FUNCTION or FILE.safetensors, not {name!r:.60}")
    return name


PredictorName = Annotated[str, AfterValidator(checked_name)]
