"""Ctrl-C that is never lost.

Python raises KeyboardInterrupt in whatever code is running. A weakref's callback, a `__del__` or a careless library
drops it, and the work would go on. So the signal is also remembered, and `progress.checkpoint` raises it again.
"""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_is_pending = False
_is_put_off = False


def _on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def _interrupt(*_: object) -> None:
    global _is_pending
    _is_pending = True
    if not _is_put_off:
        raise KeyboardInterrupt


def raise_pending() -> None:
    """Raise an interruption that has not taken effect. Clean-up, which runs under an exception, is left to finish."""
    if _is_pending and not _is_put_off and _on_main_thread() and sys.exception() is None:
        settle()
        raise KeyboardInterrupt


def settle() -> None:
    """Forget the interruption. Code that catches KeyboardInterrupt, and goes on, calls this."""
    global _is_pending
    if _on_main_thread():
        _is_pending = False


@contextmanager
def remembered() -> Iterator[None]:
    """Remember each signal that would raise KeyboardInterrupt in the block. One that is ignored stays so."""
    stops = [stop for stop in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(stop) is signal.default_int_handler]
    earlier_hook = sys.unraisablehook

    def hook(dropped: sys.UnraisableHookArgs) -> None:
        if dropped.exc_type is not KeyboardInterrupt:
            earlier_hook(dropped)

    with ExitStack() as stack:
        if stops and _on_main_thread():
            stack.callback(settle)
            stack.callback(setattr, sys, "unraisablehook", earlier_hook)
            sys.unraisablehook = hook
            for stop in stops:
                stack.callback(signal.signal, stop, signal.signal(stop, _interrupt))
        yield


@contextmanager
def put_off() -> Iterator[None]:
    """Keep a short step whole. A remembered signal that arrives in it waits for the next checkpoint."""
    global _is_put_off
    if not _on_main_thread():
        yield
        return
    earlier = _is_put_off
    try:
        _is_put_off = True
        yield
    finally:
        _is_put_off = earlier
