"""Fremerey et al., MMSys 2018: Head_rotation/<viewer>.json, each with all of that viewer's videos."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from beamroom.common.errors import InputError
from beamroom.video.cleaning import Samples
from beamroom.video.formats.format import Format, TraceFile
from beamroom.video.sphere import to_vectors

_POSES = "pitch_yaw_roll_data_hmd"


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: not valid JSON: {error.msg}") from None
    except RecursionError:
        raise InputError("line 1: not valid JSON: it is nested too deeply") from None


def _videos(file: TraceFile) -> list[str]:
    """Find the videos' names by a search, so that listing a dataset does not parse every file."""
    text = file.text()
    names = [_parsed(name) for name in dict.fromkeys(re.findall(r'"filename"\s*:\s*("(?:[^"\\]|\\.)*")', text))]
    if not names:
        _parsed(text)
        raise InputError('line 1: expected entries with a "filename"')
    if re.search("[\ud800-\udfff]", "".join(names)):
        raise InputError('line 1: a "filename" is not valid Unicode')
    return names


def _viewings(node: Any) -> Iterator[dict]:
    """Find the viewings at any depth, since the merged file nests its viewers a level further down."""
    if isinstance(node, dict) and "filename" in node:
        yield node
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _viewings(child)


def _read(file: TraceFile, video: str) -> list[Samples]:
    text = file.text()
    viewings = [viewing for viewing in _viewings(_parsed(text)) if viewing["filename"] == video]
    line = text.count("\n", 0, max(text.find(json.dumps(video)), 0)) + 1
    viewers = []
    for n, viewing in enumerate(viewings):
        try:
            poses = np.array([(pose["sec"], pose["yaw"], pose["pitch"]) for pose in viewing[_POSES]], float)
            time_s, yaw, pitch = poses.reshape(len(poses), 3).T
        except (KeyError, TypeError, ValueError) as error:
            cause = f"each pose in {_POSES} should have numbers for sec, yaw and pitch ({error})"
            raise InputError(f"line {line}: in video {video}, {cause}") from None
        name = f"{file.path.stem} {n}" if len(viewings) > 1 else file.path.stem
        viewers.append(Samples(name, time_s, to_vectors(yaw, -pitch), np.full(len(yaw), line)))
    return viewers


FORMAT = Format(
    name="avtrack360",
    layout=r"/\d+\.json",
    recognises=lambda file: f'"{_POSES}"' in file.head(),
    videos=_videos,
    read=_read,
)
