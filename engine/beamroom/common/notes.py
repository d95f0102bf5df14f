"""Sentences for a reader of the numbers."""

from enum import Enum, auto
from typing import Self


class Topic(Enum):
    GENERAL = auto()
    TRACE_TIMING = auto()  # true of one moment only, so a report on many draws leaves it out


class Note(str):
    """Text with a topic, so that code can choose among notes without reading them."""

    topic: Topic

    def __new__(cls, words: str, topic: Topic = Topic.GENERAL) -> Self:
        note = super().__new__(cls, words)
        note.topic = topic
        return note
