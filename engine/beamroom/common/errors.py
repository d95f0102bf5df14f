"""The exceptions that bad input raises, and help in wording messages."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class InputError(ValueError):
    """Something that the user supplied is wrong. The message names the file, the place and the cause."""

    place: str | None = None  # what the message begins with


class BadKey(InputError):
    """A scenario's key, such as users.0.position_m, has a value that it cannot have."""

    def __init__(self, key: str, cause: str) -> None:
        super().__init__(f"{key}: {cause}")
        self.key = key
        self.cause = cause

    def __reduce__(self) -> tuple[Any, ...]:
        return BadKey, (self.key, self.cause), {**vars(self), "args": self.args}


class NoSuchScenario(InputError):
    """A name is neither a file nor a built-in scenario."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put `place` in front of the message of any InputError from the block, unless it is there already."""
    try:
        yield
    except InputError as error:
        if error.place != str(place):
            error.args = (f"{place}: {error}",)
            error.place = str(place)
        raise
