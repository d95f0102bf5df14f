import numpy as np
import pytest

from beamroom import open_scene, play
from beamroom.common.errors import InputError
from beamroom.playback import history
from beamroom.playback.request import Request
from beamroom.simulation.frames import simulate
from beamroom.solvers.settings import Settings


@pytest.mark.parametrize("name", ["arena", "paper"])
def test_seeking_playing_and_any_number_of_workers_agree(name):
    serial, parallel = (list(play(name, 9, workers=workers)) for workers in (1, 3))
    sought = simulate(open_scene(name), 8, Settings())
    for a, b in (*zip(serial, parallel, strict=True), (serial[8], sought)):
        assert a.slot == b.slot
        np.testing.assert_array_equal(a.solution.beams, b.solution.beams)
        np.testing.assert_array_equal(a.solution.bitrate_mbps, b.solution.bitrate_mbps)


@pytest.mark.slow
def test_in_the_arena_everyone_is_served_and_both_the_irs_and_rate_splitting_help():
    def utility(changes, **settings):
        frames = list(play(open_scene("arena", {"video.slot_s": 2, **changes}), 20, **settings))
        assert all(frame.metrics.served.all() for frame in frames)
        return np.mean([frame.metrics.utility for frame in frames])

    full = utility({})
    assert full > 1.08 * utility({"irs": []})
    assert full > 1.1 * utility({}, scheme="unicast")


def test_any_failure_of_a_request_becomes_a_message(monkeypatch):
    request = Request(open_scene("paper"), 0, Settings())
    with monkeypatch.context() as patch:
        patch.setattr("beamroom.playback.request.simulate", lambda *_: 1 / 0)
        with pytest.raises(InputError, match="failed on slot 0: ZeroDivisionError"):
            request.answer()
    assert request.is_answered_by(request.answer())


def test_history_is_bounded_and_marks_edits(monkeypatch):
    frames = list(play("paper", 5))
    monkeypatch.setattr(history, "_FRAME_BYTES", 3.5 * history.frame_bytes(frames[0]))
    kept = history.History(frames[0].scene, Settings())
    for frame in frames:
        kept.record(frame)
    assert list(kept.frames) == [2, 3, 4]
    assert kept.fresh.sum() == 5
    kept.rebase(open_scene("paper", {"radio.power_dbm": 0}), Settings(), 4)
    kept.record(frames[4])
    assert kept.frames == {}
    assert kept.fresh.sum() == 0
    assert kept.recorded.sum() == 5
    assert kept.edits == {4}
