"""The tiles of a view that is widened on every side."""

import numpy as np

from beamroom.scenario import Video
from beamroom.video.tiles import requested_tiles

_NARROWEST_DEG, _WIDEST_DEG = 1.0, 179.0  # of a frustum


def widened(video: Video, margin_deg: float) -> Video:
    """The video with the margin added to each side of its view, as far as a viewport can grow."""
    if not margin_deg:
        return video
    view_deg = [max(angle + 2 * margin_deg, _NARROWEST_DEG) for angle in video.view_deg]
    if video.viewport == "frustum":
        view_deg = [min(angle, _WIDEST_DEG) for angle in view_deg]
    return video.model_copy(update={"view_deg": tuple(view_deg)})


def distances_deg(gaze_deg: np.ndarray, video: Video) -> np.ndarray:
    """(N, I) the angle from each gaze to the nearest point of each tile."""
    rows, columns = video.tile_rows, video.tile_columns
    to_middle_deg = np.abs(((np.arange(columns) + 0.5) * 360 / columns - gaze_deg[:, :1]) % 360 - 180)
    aside = np.radians(np.maximum(to_middle_deg - 180 / columns, 0))[:, None]
    latitude = np.radians(gaze_deg[:, 1])[:, None, None]
    level, up = np.cos(latitude) * np.cos(aside), np.sin(latitude)
    borders = np.pi * (0.5 - np.arange(rows + 1)[:, None] / rows)
    top, bottom = borders[:-1], borders[1:]
    candidates = (top, bottom, np.clip(np.arctan2(up, level), bottom, top))
    cosine = np.max([level * np.cos(each) + up * np.sin(each) for each in candidates], 0)
    return np.degrees(np.arccos(np.minimum(cosine, 1))).reshape(len(gaze_deg), -1)


def tiles_within(
    gaze_deg: np.ndarray, video: Video, margin_deg: float, roll_deg: np.ndarray | float = 0.0
) -> np.ndarray:
    """(N, I) bool. A margin that no frustum can hold goes on as a cone, until that has every tile."""
    tiles = requested_tiles(gaze_deg, widened(video, margin_deg), roll_deg)
    radius_deg = min(video.view_deg) / 2 + margin_deg
    if video.viewport == "frustum" and 2 * radius_deg > _WIDEST_DEG:
        tiles |= distances_deg(gaze_deg, video) < radius_deg
    return tiles
