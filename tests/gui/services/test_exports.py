import numpy as np
import pytest
from PIL import Image


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "suffix"),
    [
        ("data", ".mat"),
        ("window", ".png"),
        ("room", ".png"),
        ("plots", ".pdf"),
        ("tiles", ".svg"),
        ("replay", ".gif"),
        ("page", ".html"),
    ],
)
def test_the_file_menu_exports(user, tmp_path, name, suffix):
    window = user.window
    size = user.window.room.canvas.size()
    window.exports.export(name, path := tmp_path / f"out{suffix}")
    user.qtbot.waitUntil(lambda: "Exported" in user.message, timeout=60_000)
    assert path.stat().st_size > 5000
    if suffix == ".png":
        with Image.open(path) as picture:
            assert picture.width >= 3600 if name == "room" else picture.width == window.width()
            assert len(np.unique(np.asarray(picture)[-300:, -1200:, 2])) > 20
    assert window.room.canvas.size() == size


def test_an_export_that_fails_says_why(user, tmp_path):
    user.window.exports.export("data", tmp_path / "missing" / "out.npz")
    user.qtbot.waitUntil(lambda: "cannot write: no such file" in user.message, timeout=30_000)
