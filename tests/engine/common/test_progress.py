import pickle

import pytest

from beamroom.common import progress
from beamroom.common.errors import BadKey, InputError, naming
from beamroom.common.notes import Note, Topic
from beamroom.common.threads import in_order


def test_reports_and_cancelling_follow_work_into_threads():
    heard = []
    with progress.listening(heard.append):
        list(in_order(progress.report, range(5), workers=2))
    assert sorted(heard) == [0, 1, 2, 3, 4]
    with progress.cancelled_when(lambda: True), pytest.raises(progress.Cancelled):
        list(in_order(lambda _: progress.checkpoint(), range(5), workers=2))
    progress.checkpoint()


def test_an_inner_condition_does_not_hide_an_outer_one():
    with progress.cancelled_when(lambda: True), progress.cancelled_when(bool), pytest.raises(progress.Cancelled):
        progress.report("a partial result")


def test_a_steps_progress_reaches_the_listener_as_the_tasks():
    heard = []
    with progress.listening(heard.append):
        as_first_half = progress.reworded(lambda news: news._replace(fraction=news.fraction / 2))
        with progress.listening(as_first_half):
            progress.report(progress.Progress(0.5, "Solving"))
            progress.report("the step's own partial result")
    assert heard == [progress.Progress(0.25, "Solving")]


def test_a_place_is_named_once():
    with pytest.raises(InputError, match=r"^a\.h5: slot 2: wrong$"), naming("a.h5"), naming("a.h5"), naming("slot 2"):
        raise InputError("wrong")


def test_notes_and_errors_keep_their_types_between_processes():
    note, error = pickle.loads(pickle.dumps((Note("It ended.", Topic.TRACE_TIMING), BadKey("users.0", "is outside"))))
    assert note.topic is Topic.TRACE_TIMING
    assert error.key == "users.0"
    assert str(error) == "users.0: is outside"
