"""A run's glitches, each with its cause."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import TypedDict

import numpy as np

from beamroom.common import progress
from beamroom.link_budget.glitch_causes import glitch_cause, symptom_words
from beamroom.model.glitches import Glitch, Symptom, glitches_in, seconds
from beamroom.simulation.frames import Frame
from beamroom.simulation.viewing import frame_symptoms


class GlitchReport(TypedDict):
    """One glitch. Users count from 1, as in the window. The symptom and the cause are those of `slot`, its middle."""

    user: int
    start_s: float
    length_s: float
    slot: int
    symptom: str
    cause: str  # in words, as in "user 3's body"
    kind: str  # one of a fixed few, as in "user"
    blocker: str | None  # its key in the scenario, as in "users.2"
    evidence: str


def glitches_among(slots: np.ndarray, symptoms: np.ndarray) -> list[Glitch]:
    """From the symptoms (T, N) of rising slots. A glitch ends where a slot is left out."""
    breaks = np.flatnonzero(np.diff(slots) != 1) + 1
    stretches = zip([0, *breaks.tolist()], np.split(symptoms, breaks), strict=True)
    return [glitch for row, stretch in stretches for glitch in glitches_in(stretch.T, int(slots[row]))]


def _report(glitch: Glitch, frame: Frame) -> GlitchReport:
    slot_s = frame.scene.video.slot_s
    cause = glitch_cause(frame, glitch.user, glitch.slots.start)
    blocker = cause.blocker if cause else None
    return GlitchReport(
        user=glitch.user + 1,
        start_s=seconds(glitch.slots.start, slot_s),
        length_s=seconds(len(glitch.slots), slot_s),
        slot=frame.slot,
        symptom=Symptom(frame_symptoms(frame)[glitch.user]).label,
        cause=cause.name if cause else "unknown",
        kind=str(cause.kind) if cause else "unknown",
        blocker=f"{blocker.kind}.{blocker.number}" if blocker else None,
        evidence=f"{symptom_words(frame, glitch.user)} {cause.evidence}"
        if cause
        else "Solved again, the slot has none.",
    )


def explained(glitches: Sequence[Glitch], frames_of: Callable[[list[int]], Iterable[Frame]]) -> list[GlitchReport]:
    """The reports, in the glitches' order. `frames_of` gives the frames of rising slots, so that none need be kept."""

    def middle(glitch: Glitch) -> int:
        return glitch.middle

    def reports() -> Iterator[tuple[Glitch, GlitchReport]]:
        by_slot = {slot: list(each) for slot, each in groupby(sorted(glitches, key=middle), middle)}
        for done, frame in enumerate(frames_of(list(by_slot))):
            progress.report(progress.Progress(done / len(by_slot), f"Finding the causes of {len(glitches):,} glitches"))
            yield from ((glitch, _report(glitch, frame)) for glitch in by_slot[frame.slot])

    found = dict(reports())
    return [found[glitch] for glitch in glitches]
