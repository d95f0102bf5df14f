"""Which curves stand for the users. Each has their own, unless they are a crowd."""

import numpy as np
from PySide6.QtGui import QColor

from beamroom.plotting.looks import is_crowd
from beamroom_gui.widgets.theme import Theme, blend

_UNSELECTED_FADE = 0.5


def curves_of(by_user: np.ndarray, selected: int | None) -> np.ndarray:
    """(..., curves) each user's values. In a crowd, only the lowest, the highest and the selected user's."""
    if not is_crowd(by_user.shape[-1]):
        return by_user
    own = [] if selected is None else [by_user[..., selected]]
    return np.stack([np.fmin.reduce(by_user, -1), np.fmax.reduce(by_user, -1), *own], -1)


def curve_colours(users: int, selected: int | None, theme: Theme) -> list[QColor]:
    """The colour of each of `curves_of`."""
    if is_crowd(users):
        own = [] if selected is None else [QColor(theme.user(selected))]
        return [QColor(theme.muted), QColor(theme.muted), *own]
    fades = [0.0 if selected in (None, user) else _UNSELECTED_FADE for user in range(users)]
    return [blend(theme.user(user), theme.panel, fade) for user, fade in enumerate(fades)]
