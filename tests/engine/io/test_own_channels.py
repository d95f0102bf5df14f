"""Files of channels and solutions, as MATLAB and NumPy users save them."""

import io
import struct
import zlib

import h5py
import numpy as np
import pytest
import scipy.io

from beamroom.common.errors import InputError
from beamroom.io.foreign import has_solution, reading_notes
from beamroom.io.problems import count_problems, read_problems
from beamroom.io.solutions import read_solutions

CONSTANTS = {
    "power_w": 1.0,
    "noise_w": 0.01,
    "bandwidth_hz": 1e9,
    "window_s": 0.01,
    "tile_s": 1.0,
    "kappa": 10.0,
    "bitrates_mbps": np.array([1.0, 2.0, 4.0]),
}
OBJECT_REFERENCE = np.array([[0xDD000000, 2, 1, 1, 1, 1]], np.uint32)


class Object(str):
    """Stands for a MATLAB object of the class that it spells."""


def element(kind, data):
    return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8)


def matrix_5(name, value):
    """One variable of a version 5 file. SciPy writes no objects, so those and the structs round them are made here."""
    if isinstance(value, Object):
        texts = b"".join(element(1, words.encode()) for words in (name, "MCOS", value))
        return element(14, element(6, struct.pack("<II", 17, 0)) + texts + matrix_5("", OBJECT_REFERENCE.T))
    if isinstance(value, dict):
        head = element(6, struct.pack("<II", 2, 0)) + element(5, struct.pack("<ii", 1, 1)) + element(1, name.encode())
        names = element(5, struct.pack("<i", 32)) + element(1, b"".join(key.encode().ljust(32, b"\0") for key in value))
        return element(14, head + names + b"".join(matrix_5("", field) for field in value.values()))
    stream = io.BytesIO()
    scipy.io.savemat(stream, {name or "x": value})
    written = stream.getvalue()[128:]
    return written if name else written.replace(struct.pack("<HH", 1, 1) + b"x\0\0\0", element(1, b""), 1)


def as_matlab_has_it(value):
    if isinstance(value, dict):
        return {name: as_matlab_has_it(field) for name, field in value.items()}
    if isinstance(value, str):
        return value
    array = np.atleast_2d(value)
    return array[..., 0] if array.ndim == 3 and array.shape[2] == 1 else array


def save_5(path, variables, compress=False):
    parts = [matrix_5(name, value) for name, value in as_matlab_has_it(variables).items()]
    parts.append(matrix_5("", np.zeros((1, 16), np.uint8)))  # where MATLAB keeps the objects' contents
    if compress:
        parts = [struct.pack("<II", 15, len(packed)) + packed for packed in map(zlib.compress, parts)]
    path.write_bytes(b"MATLAB 5.0 MAT-file".ljust(124) + b"\0\1IM" + b"".join(parts))


def write_7_3(group, variables):
    for name, value in variables.items():
        if isinstance(value, dict):
            write_7_3(group.create_group(name), value)
        elif isinstance(value, Object):
            group[name] = OBJECT_REFERENCE
            group[name].attrs.update(MATLAB_class=np.bytes_(value), MATLAB_object_decode=3)
        elif isinstance(value, str):
            group[name] = np.array([[ord(letter)] for letter in value], np.uint16)
            group[name].attrs["MATLAB_class"] = np.bytes_("char")
        elif np.iscomplexobj(value):
            group[name] = np.rec.fromarrays((value.real.T, value.imag.T), names="real,imag")
        else:
            group[name] = value.T


def save_7_3(path, variables):
    with h5py.File(path, "w", userblock_size=512) as file:
        write_7_3(file, {"#refs#": {}, "#subsystem#": {}} | as_matlab_has_it(variables))


MAT_SAVERS = {
    "v6.mat": save_5,
    "v7.mat": lambda path, variables: save_5(path, variables, compress=True),
    "v73.mat": save_7_3,
}
SAVERS = MAT_SAVERS | {"a.npz": lambda path, variables: np.savez(path, **variables)}


def saver(savers, name, folder):
    def save(variables):
        savers[name](folder / name, variables)
        return folder / name

    return save


@pytest.fixture(params=SAVERS)
def save(request, tmp_path):
    return saver(SAVERS, request.param, tmp_path)


@pytest.fixture(params=MAT_SAVERS)
def save_mat(request, tmp_path):
    return saver(MAT_SAVERS, request.param, tmp_path)


def channels(slots=5, users=2, antennas=3, elements=7, tiles=4):
    random = np.random.default_rng(1)
    shapes = {"direct": (users, antennas)}
    if elements:
        shapes |= {"irs_user": (users, elements), "bs_irs": (elements, antennas)}
    arrays = {name: random.normal(size=(slots, *shape, 2)) @ (1, 1j) for name, shape in shapes.items()}
    return arrays | {"requests": random.integers(2, size=(slots, users, tiles)).astype(float)}


def answers(slots=5, users=2, antennas=3, elements=7, tiles=4):
    random = np.random.default_rng(2)
    shapes = {"beams": (antennas, users + 1), "phases": (elements,), "common_share": (tiles,)}
    shapes |= {"private_share": (users, tiles), "bitrate_mbps": (users, tiles)}
    return {name: random.random((slots, *shape)) for name, shape in shapes.items()}


def slots_last(arrays):
    return {name: np.moveaxis(array, 0, -1) for name, array in arrays.items()}


def assert_holds(found, arrays):
    found = list(found)
    for name, array in arrays.items():
        np.testing.assert_array_equal([getattr(each, name) for each in found], array, name)


def solutions_in(path):
    return [solution for _, solution in read_solutions(path, read_problems(path), count_problems(path))]


def test_objects_beside_the_channels_are_passed_over(save_mat):
    objects = {"title": Object("string"), "log": Object("table"), "day": Object("datetime")}
    assert_holds(read_problems(save_mat(objects | channels() | CONSTANTS)), channels())
    in_a_struct = {"when": Object("datetime"), "problem": objects | channels() | CONSTANTS, "scheme": Object("string")}
    assert_holds(read_problems(path := save_mat(in_a_struct)), channels())
    assert not has_solution(path)


@pytest.mark.parametrize("in_a_struct", [False, True])
def test_a_scheme_of_class_string_is_named(save_mat, in_a_struct):
    def with_scheme(scheme):
        solution = answers() | {"scheme": scheme}
        return save_mat(channels() | CONSTANTS | ({"solution": solution} if in_a_struct else solution))

    assert solutions_in(with_scheme("unicast"))[0].scheme == "unicast"
    with pytest.raises(InputError, match=r"scheme: has the MATLAB class string.*single quotes"):
        solutions_in(with_scheme(Object("string")))


@pytest.mark.parametrize("name", ["requests", "problem"])
def test_a_table_in_place_of_numbers_is_named(save_mat, name):
    with pytest.raises(InputError, match=f"{name}: has the MATLAB class table"):
        count_problems(save_mat(channels() | CONSTANTS | {name: Object("table")}))


@pytest.mark.slow
@pytest.mark.parametrize(
    "sizes",
    [{}, {"slots": 1}, {"slots": 2}, {"slots": 3}, {"slots": 7}, {"antennas": 1}, {"antennas": 2}, {"users": 1}],
    ids=str,
)
def test_slots_may_come_last(save, sizes):
    path = save(slots_last(channels(**sizes) | answers(**sizes)) | CONSTANTS)
    assert_holds(read_problems(path), channels(**sizes))
    assert_holds(solutions_in(path), answers(**sizes))
    assert reading_notes(path) == []


@pytest.mark.slow
@pytest.mark.parametrize("arrange", [dict, slots_last])
@pytest.mark.parametrize("shared", [["requests"], ["bs_irs", "phases"], ["direct", "irs_user", "bs_irs", "beams"]])
def test_an_array_without_slots_serves_them_all(save, arrange, shared):
    arrays = channels() | answers()
    path = save(arrange(arrays) | {name: arrays[name][0] for name in shared} | CONSTANTS)
    arrays |= {name: arrays[name][[0] * 5] for name in shared}
    assert_holds(read_problems(path), {name: arrays[name] for name in channels()})
    assert_holds(solutions_in(path), {name: arrays[name] for name in answers()})


def test_margins_follow_the_channels(save):
    arrays = channels(slots=2) | {"noise_margin": np.array([[1.0, 2.0], [3.0, 4.0]])}
    path = save(slots_last(arrays) | CONSTANTS | {"rate_margin": 0.25})
    assert_holds(read_problems(path), arrays | {"rate_margin": [0.25, 0.25]})


def test_two_readings_are_not_guessed_between(save):
    arrays = channels(users=3, antennas=3, elements=0)
    variables = slots_last(arrays) | {"requests": arrays["requests"][0]} | CONSTANTS
    with pytest.raises(InputError, match=r"two ways.*slots first \(T = 3.*slots last \(T = 5.*slots_last"):
        count_problems(save(variables))
    assert_holds(read_problems(save(variables | {"slots_last": 1})), {"direct": arrays["direct"]})
    assert count_problems(save(variables | {"slots_last": 0})) == 3


def test_slots_first_in_every_array_stands_with_a_note(save):
    arrays = channels(3, 3, 3, 3, 3)
    assert_holds(read_problems(path := save(arrays | CONSTANTS)), arrays)
    assert "also fit with slots last" in reading_notes(path)[0]
    assert_holds(read_problems(path := save(slots_last(arrays) | CONSTANTS | {"slots_last": 1})), arrays)
    assert reading_notes(path) == []


def test_other_names_get_a_true_list_of_needs(save):
    with pytest.raises(InputError, match=r"no variable direct.*It has (Hd, Q|Q, Hd)$") as refusal:
        count_problems(save({"Hd": np.ones((2, 3)), "Q": np.ones(2)}))
    needs = str(refusal.value).split("It needs ")[1].split(", and with an IRS")[0].split(", ")
    known = channels() | CONSTANTS
    assert count_problems(save({name: known[name] for name in needs})) == 5
    for left_out in needs:
        with pytest.raises(InputError, match=f"no variable {left_out}"):
            count_problems(save({name: known[name] for name in needs if name != left_out}))


@pytest.mark.parametrize("name", ["beams", "phases"])
def test_a_solution_under_other_names_lists_them(save, name):
    theirs = answers()
    theirs["Wopt"] = theirs.pop(name)
    with pytest.raises(InputError, match=f"no variable {name}.*It has .*Wopt"):
        solutions_in(save(channels() | CONSTANTS | theirs))


def test_a_solution_of_the_wrong_shape_is_named(save):
    with pytest.raises(InputError, match="has beams 5 x 4 x 3, and needs beams 5 x 3 x 3"):
        solutions_in(save(channels() | CONSTANTS | answers(antennas=4)))
