"""The one exception that bad input raises, and help in wording messages."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Something that the user supplied is wrong. The message names the file, the place and the cause."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put `place` in front of the message of any InputError from the block."""
    try:
        yield
    except InputError as error:
        if not str(error).startswith(f"{place}: "):
            error.args = (f"{place}: {error}",)
        raise
