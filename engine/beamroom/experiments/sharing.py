"""What an experiment's folder says of the user's files: their names, and no more of their paths than it must."""

import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from beamroom.common.files import printable
from beamroom.simulation.scene import Origin

FILE_KEYS = ("solver", "scenario", "audience.traces")


def short_names(paths: Sequence[str]) -> list[str]:
    """Each file's name. Two of one name also get the last folder in which they differ."""
    parts = [re.split(r"[/\\]", printable(path).rstrip("/\\"))[::-1] for path in paths]
    names = []
    for own in parts:
        twins = [other for other in parts if other[0] == own[0] and other != own]
        differing = {
            next((depth for depth, name in enumerate(own) if other[depth : depth + 1] != [name]), 0) for other in twins
        }
        names.append("/".join(own[depth] for depth in sorted(differing | {0}, reverse=True)))
    return names


def without_folders(changes: Mapping[str, Any]) -> dict[str, Any]:
    shown = dict(changes)
    for key in FILE_KEYS:
        if changes.get(key) is not None:
            [shown[key]] = short_names([str(changes[key])])
    return shown


def shown_values(key: str | None, values: Sequence[Any]) -> list[Any]:
    return short_names([str(value) for value in values]) if key in FILE_KEYS else list(values)


def origin_digest(origin: Origin) -> str | None:
    """The same for two experiments on one scenario file with the same changes, whatever the file held at the time."""
    if origin.file is None:
        return None
    return hashlib.sha256(os.fsencode(origin.file) + origin.changes.encode()).hexdigest()[:16]
