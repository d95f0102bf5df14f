"""A damaged compile cache mends itself, and threads take turns to fill and load it."""

import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from beamroom.common import progress
from beamroom.numeric import cache_files, compiling, warm_up


def double(x):
    return 2 * x


def flip_a_bit(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


DAMAGE = {
    "cut": lambda content: content[: len(content) // 2],
    "one byte short": lambda content: content[:-1],
    "empty": lambda _: b"",
    "zeroed": lambda content: bytes(len(content)),
    "garbled": flip_a_bit,
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty cache, and a toy function in place of each part of the solver."""
    monkeypatch.setattr(compiling, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(warm_up, "pkgutil", SimpleNamespace(resolve_name=lambda _: start_afresh))
    monkeypatch.setattr(warm_up, "_compile", lambda *_: None)
    monkeypatch.setattr(warm_up, "_loaded", set())
    return tmp_path


def start_afresh(x=21):
    """The result as a new process gets it, and whether its code came from the cache."""
    function = compiling.numba_entry_point(double)
    return function(x), bool(function.stats.cache_hits)


@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_compiled_again_once(folder, suffix, damage):
    assert [start_afresh(), start_afresh()] == [(42, False), (42, True)]
    [file] = folder.rglob(f"*{suffix}")
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    assert [start_afresh(), start_afresh()] == [(42, False), (42, True)]


def test_code_for_other_types_is_never_run(folder):
    """Two processes that compile side by side can leave one's index with the other's data."""
    start_afresh(21)
    start_afresh(0.25)
    for_integers, for_floats = sorted(folder.rglob("*.nbc"))
    shutil.copy(for_integers, for_floats)
    assert [start_afresh(0.25), start_afresh(0.25)] == [(0.5, False), (0.5, True)]


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
def test_the_doctor_finds_damage_and_warming_mends_it(folder, suffix, command):
    def cache(*options):
        report = json.loads(command("doctor", "--json", *options)[1])["cache"]
        return report["damaged"], all(report["ready"].values())

    assert cache("--warm") == (0, True)
    [file] = folder.rglob(f"*{suffix}")
    file.write_bytes(flip_a_bit(file.read_bytes()))
    assert cache() == (1, False)
    assert cache() == (0, False)
    warm_up._loaded.clear()
    assert cache("--warm") == (0, True)
    assert len(cache_files.files_in(folder)) == 2


def test_one_thread_loads_a_part_while_others_wait_or_go_on(folder, monkeypatch):
    warm_up.warm_up("loaded")
    loading = threading.Event()
    waiting = threading.Event()
    finish = threading.Event()
    loads = []

    def load_slowly():
        loads.append(threading.current_thread())
        loading.set()
        finish.wait()

    def warm(part, is_cancelled=bool):
        with progress.cancelled_when(is_cancelled):
            warm_up.warm_up(part)

    monkeypatch.setattr(warm_up.pkgutil, "resolve_name", lambda _: load_slowly)
    with ThreadPoolExecutor(2) as pool:
        try:
            first = pool.submit(warm, "slow")
            assert loading.wait(60)
            second = pool.submit(warm, "slow", waiting.set)
            assert waiting.wait(60)
            warm("loaded", lambda: True)  # it does not wait
            with pytest.raises(progress.Cancelled):
                warm("slow", lambda: True)
        finally:
            finish.set()
    assert first.result() is None
    assert second.result() is None
    assert len(loads) == 1
