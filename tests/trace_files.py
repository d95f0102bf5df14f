"""A small synthetic dataset in each published format. At 0.2 s, viewer 0 looks at longitude 60 and latitude 30."""

import json

import numpy as np
from scipy.spatial.transform import Rotation

TIMES = (0.0, 0.1, 0.2, 0.3)
RIGHT = np.cos(np.pi / 6) * np.sin(np.pi / 3)
UP = 0.5
AHEAD = np.cos(np.pi / 6) * np.cos(np.pi / 3)
X = (60 + 180) / 360
Y = (90 - 30) / 180


def rows(line, header=""):
    return header + "".join(line(i, t) + "\n" for i, t in enumerate(TIMES))


def joined(values, separator=","):
    return separator.join(f"{value:.6f}" for value in values)


# Unity turns about y and then dips about x, and this dataset's centre is a quarter turn to the left.
WU = joined(Rotation.from_euler("xy", (-30, 60 - 90), degrees=True).as_quat())
# The head's forward axis is -x, so it first turns half a circle.
CORBILLON = joined(Rotation.from_euler("yz", (30, 180 - 60), degrees=True).as_quat(scalar_first=True), " ")
WU_HEADER = "Timestamp,PlaybackTime," + ",".join(f"UnitQuaternion.{c}" for c in "xyzw") + ",HmdPosition.x\n"
LO_HEADER = "no. frames, raw x, raw y, raw z, raw yaw, raw pitch, raw roll, cal. yaw, cal. pitch, cal. roll\n"
SALIENT_HEADER = "# Idx, longitude, latitude, start timestamp, duration, start frame, end frame\n"
POSES = [{"sec": t, "yaw": 60, "pitch": -30, "roll": 0} for t in TIMES]

FILES = {
    "avtrack360": {
        "Head_rotation/2.json": json.dumps(
            {"data": [{"filename": f"{n}.mp4", "pitch_yaw_roll_data_hmd": POSES} for n in (7, 3)]}, indent=1
        )
    },
    "corbillon2017": {
        "results/uid-a/test0/Sea-x/Sea-x_0.txt": "0 1 0.70710678 0 0 -0.70710678\n"
        + rows(lambda i, t: f"{t + 0.01} {i + 2} {CORBILLON}"),
        "results/uid-a/test0/Sea-x.ini": "[Video1]\nstartOffsetInSecond=60\n",
    },
    "lo2017": {
        "sensory/orientation/sea_user01_orientation.csv": rows(
            lambda i, t: f"{3 * i + 1}, 0, 0, 0, 80, 30, 0, 60, 30, 0", LO_HEADER
        ),
        "sensory/tile/sea_user01_tile.csv": "no. frames, tile numbers\n1, 4, 5\n",
    },
    "mansy_jin2022": {"viewports/video12/5Hz/simple_5Hz_user1.csv": rows(lambda i, t: joined((120 + t, X, Y)))},
    "nasrabadi2019": {"Traces/AB/AB_4.csv": rows(lambda i, t: joined((t, 0, 0, 0, 1, RIGHT, UP, AHEAD)))},
    "rondon_sampled": {"Src/sampled_dataset/sea/0": rows(lambda i, t: joined((t, -AHEAD, -RIGHT, UP)))},
    "salient360": {
        "H/Scanpaths/1_Sea_fixations.csv": SALIENT_HEADER + 2 * rows(lambda i, t: f"{i},{X},{Y},{1e3 * t},200,1,6"),
        "HE/Scanpaths/L/1_Sea_fixations.csv": rows(lambda i, t: f"{i},0,0,{1e3 * t},200,1,6", SALIENT_HEADER),
    },
    "vidstr_aggregated": {
        "AggregatedDataset/35.txt": "\n".join(
            joined(line, " ") for line in (TIMES, [np.pi / 6] * 4, [-np.pi / 6] * 4, [0, 0], [0, 0], [])
        )
    },
    "vsense_omniattention": {
        "dataSet/user_0/Sea/uvParameters.csv": rows(lambda i, t: f"{i},{t},{X},{1 - Y}", ",time,u,v\n")
    },
    "wu2017": {
        "Experiment_1/1/video_0.csv": rows(lambda i, t: f"2020-01-01 00:00:00.000,{t},{WU},0", WU_HEADER),
        "Experiment_1/videoMeta.csv": "VideoNo,VideoResolution\n1,2560*1440\n",
    },
}


def write_all(folder):
    for name, files in FILES.items():
        for relative, text in {**files, "README.txt": "Notes.\n", "LICENSE": "None.\n"}.items():
            (folder / name / relative).parent.mkdir(parents=True, exist_ok=True)
            (folder / name / relative).write_text(text)
