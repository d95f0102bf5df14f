import shutil

import numpy as np
import pytest

from beamroom import InputError, open_dataset, open_scene, run
from beamroom.scenario import Audience
from beamroom.video import dataset as dataset_module
from trace_files import FILES, TIMES, write_all


@pytest.fixture
def root(tmp_path):
    write_all(tmp_path)
    return tmp_path


def main_file(root, name):
    return root / name / next(iter(FILES[name]))


@pytest.mark.parametrize("name", FILES)
def test_a_folder_or_one_file_is_recognised_and_converted(root, name):
    for path in (root / name, main_file(root, name)):
        recording = open_dataset(path).load()
        trace = recording.traces[0]
        assert recording.format == name
        assert recording.viewers == (2 if name in ("salient360", "vidstr_aggregated") else 1)
        np.testing.assert_allclose(trace.degrees, [(60, 30)] * 4, atol=1e-3)
        np.testing.assert_allclose(trace.time_s, np.add(TIMES, 60.01 * (name == "corbillon2017")), atol=1e-9)


@pytest.mark.parametrize("name", FILES)
def test_windows_line_ends_blank_rows_and_a_byte_order_mark(root, name):
    path = main_file(root, name)
    path.write_bytes(path.read_text().replace("\n", "\r\n\r\n").encode("utf-8-sig"))
    np.testing.assert_allclose(open_dataset(root / name).load().traces[0].degrees, [(60, 30)] * 4, atol=1e-3)


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_is_named_with_its_line(root, name):
    path = main_file(root, name)
    lines = path.read_text().split("\n")
    number = next(i for i, line in enumerate(lines) if '"yaw"' in line) if name == "avtrack360" else 2
    lines[number] = "".join("x" if character.isdigit() else character for character in lines[number])
    path.write_text("\n".join(lines))
    with pytest.raises(InputError, match=f"{path.name}: line {number + 1}: .*(should be a number|not valid JSON)"):
        open_dataset(root / name).load()


@pytest.mark.parametrize("name", FILES)
def test_a_file_cut_anywhere_gives_a_trace_or_a_message(root, name):
    path = main_file(root, name)
    text = path.read_text()
    loaded = 0
    for length in np.linspace(0, len(text), 40).astype(int):
        path.write_text(text[:length])
        try:
            trace = open_dataset(path, Audience(format=name)).load().traces[0]
        except InputError as error:
            assert path.name in str(error)
        else:
            loaded += 1
            assert np.isfinite(trace.direction).all()
    assert loaded


@pytest.mark.parametrize("name", sorted(set(FILES) - {"vidstr_aggregated"}))
def test_a_renamed_file_is_recognised_or_asked_about(root, name):
    path = shutil.copy(main_file(root, name), root / "mine.csv")
    if name in ("mansy_jin2022", "rondon_sampled", "vsense_omniattention"):
        with pytest.raises(InputError, match=f"--format {name}"):
            open_dataset(path)
    else:
        assert open_dataset(path).format.name == name
    assert open_dataset(path, Audience(format=name)).load().traces[0].degrees[0] == pytest.approx((60, 30), abs=1e-3)


def test_a_table_with_a_header_is_not_taken_for_a_dataset(tmp_path):
    (tmp_path / "run_1.csv").write_text("t,qx,qy,qz,qw,vx,vy,vz\n0,0,0,0,1,0,0,1\n")
    assert open_dataset(tmp_path / "run_1.csv").format.name == "table"


def test_a_folder_of_several_datasets_needs_a_choice(root):
    with pytest.raises(InputError, match=r"more than one format; choose with --format avtrack360\|corbillon2017"):
        open_dataset(root)
    assert list(open_dataset(root, Audience(format="lo2017")).videos) == ["sea"]


@pytest.mark.parametrize(("number", "expected"), [(3, (30, 30)), (9, (-30, 30)), (50, (-30, -30)), (75, (-30, 30))])
def test_each_block_of_the_aggregated_files_has_its_own_signs(root, number, expected):
    path = main_file(root, "vidstr_aggregated")
    recording = open_dataset(path.rename(path.with_name(f"{number}.txt"))).load()
    assert recording.traces[0].degrees[0] == pytest.approx(expected, abs=1e-3)
    assert "2 of 4 times are used" in recording.traces[1].notes[0]


@pytest.mark.parametrize(
    ("name", "typed", "video"),
    [
        ("avtrack360", "7", "7.mp4"),
        ("wu2017", "0", "Experiment_1/video_0"),
        ("wu2017", "Video_0", "Experiment_1/video_0"),
        ("mansy_jin2022", "12", "video12 5Hz"),
        ("salient360", "sea", "1_Sea"),
        ("corbillon2017", "Sea", "Sea-x"),
    ],
)
def test_videos_go_by_their_short_names(root, name, typed, video):
    assert open_dataset(root / name).find(typed) == video


def test_only_the_chosen_video_is_read_and_a_large_one_is_refused(dataset, monkeypatch):
    (dataset / "Traces/BBB/BBB_10.csv").write_text("damaged")
    assert open_dataset(dataset).load("2").viewers == 3
    monkeypatch.setattr(dataset_module, "MAX_VIDEO_BYTES", 1000)
    with pytest.raises(InputError, match=r"video 2 has .* MB of traces, and the limit is"):
        open_dataset(dataset).load("2")


@pytest.mark.parametrize("name", FILES)
def test_real_datasets_replay(datasets, name):
    if not (datasets / name).exists():
        pytest.skip(f"there is no copy of {name}")
    assert run(open_scene("paper", traces=datasets / name), 3)["served"] == 1
