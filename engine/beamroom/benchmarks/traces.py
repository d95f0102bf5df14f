"""Listing and loading a large synthetic dataset, in the layout of wu2017."""

import io
import tempfile
from pathlib import Path

import numpy as np

from beamroom.benchmarks.solver import Rows, seconds
from beamroom.video.dataset import open_dataset

_HEADER = "Timestamp,PlaybackTime," + ",".join(f"UnitQuaternion.{axis}" for axis in "xyzw") + ",x,y,z"


def _text(seed: int, samples: int) -> str:
    values = np.column_stack((np.arange(samples) / 90, np.random.default_rng(seed).uniform(-1, 1, (samples, 7))))
    text = io.StringIO()
    np.savetxt(text, values, "2020-01-01 00:00:00.000" + ",%.3f" * 8, header=_HEADER, comments="")
    return text.getvalue()


def write_dataset(root: Path, seed: int, viewers: int) -> None:
    """30 videos, of which the first is 3 minutes at 90 Hz."""
    long = _text(seed, 180 * 90)
    short = _text(seed, 200)
    for viewer in range(viewers):
        (folder := root / "Experiment_1" / str(viewer)).mkdir(parents=True)
        for video in range(30):
            (folder / f"video_{video}.csv").write_text(short if video else long, "utf-8")


def loading(seed: int, slots: int) -> Rows:
    """48 viewers by 30 videos are listed, and the long video is loaded."""
    with tempfile.TemporaryDirectory() as root:
        write_dataset(Path(root), seed, 48)
        listing = seconds(lambda: open_dataset(root))
        dataset = open_dataset(root)
        ours = seconds(dataset.load)
        plain = seconds(
            lambda: [
                np.loadtxt(f.path, delimiter=",", skiprows=1, usecols=range(1, 6))
                for f in dataset.videos[dataset.find(None)]
            ]
        )
    return [{"list_s": listing, "load_s": ours, "load_over_bare_loadtxt": ours / plain}]
