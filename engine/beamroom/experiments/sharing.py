"""What an experiment's folder says of the user's files: their names, and no more of their paths than it must."""

import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from beamroom.common.files import printable
from beamroom.simulation.scene import Origin

FILE_KEYS = ("solver", "scenario", "audience.traces", "radio.standard", "video.predictor")
_ORIGIN_DIGITS = 16


def _first_difference(own: Sequence[str], other: Sequence[str]) -> int:
    """The depth at which two paths, read from their ends, first differ; or 0 if `other` only goes on further."""
    for depth, name in enumerate(own):
        if depth >= len(other) or other[depth] != name:
            return depth
    return 0


def short_names(paths: Sequence[str]) -> list[str]:
    """Each file's name. Two of one name also get the last folder in which they differ."""
    from_the_end = [re.split(r"[/\\]", printable(path).rstrip("/\\"))[::-1] for path in paths]
    names = []
    for own in from_the_end:
        depths = {_first_difference(own, other) for other in from_the_end}
        names.append("/".join(own[depth] for depth in sorted(depths, reverse=True)))
    return names


def without_folders(changes: Mapping[str, Any]) -> dict[str, Any]:
    """The changes, with each path cut down to its file's name."""
    shown = dict(changes)
    for key in FILE_KEYS:
        if changes.get(key) is not None:
            [shown[key]] = short_names([str(changes[key])])
    return shown


def shown_values(key: str | None, values: Sequence[Any]) -> list[Any]:
    """A swept key's values, with any paths cut down."""
    return short_names([str(value) for value in values]) if key in FILE_KEYS else list(values)


def origin_digest(origin: Origin) -> str | None:
    """A digest of a scenario's path and the changes to it, whatever the file held at the time."""
    if origin.file is None:
        return None
    return hashlib.sha256(os.fsencode(origin.file) + origin.changes.encode()).hexdigest()[:_ORIGIN_DIGITS]
