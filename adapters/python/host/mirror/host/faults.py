"""Stops code that hogs the event loop, and words what went wrong."""

import contextlib
import contextvars
import signal
import time
import traceback
from collections.abc import Iterator
from typing import NoReturn

_WATCHED = contextvars.ContextVar("watched", default=False)


class Stalled(BaseException):
    """Raised inside a hook that does not return. `except Exception` does not catch it."""


class UnusableError(Exception):
    """The extension breaks a rule of the API. The message says all there is to say."""


def refuse_terminal(*_: object, **__: object) -> NoReturn:
    """Stand in for anything that would take over the terminal."""
    raise UnusableError("it wants the whole terminal, which mirror does not hand over. Use a widget or a selector")


class Watchdog:
    """Raises Stalled in the extension's code when `feed` has not been called for too long."""

    def __init__(self, patience: float) -> None:
        self.patience = patience
        self._deadlines: list[float] = []
        signal.signal(signal.SIGALRM, self._bite)

    def feed(self) -> None:
        """Note that the event loop is turning."""
        now = time.monotonic()
        signal.setitimer(signal.ITIMER_REAL, max([now + self.patience, *self._deadlines]) - now, self.patience)

    @contextlib.contextmanager
    def allowing(self, seconds: float) -> Iterator[None]:
        """Let the enclosed code block for this long."""
        self._deadlines.append(deadline := time.monotonic() + seconds)
        self.feed()
        try:
            with watched():
                yield
        finally:
            self._deadlines.remove(deadline)
            self.feed()

    def _bite(self, *_: object) -> None:
        if _WATCHED.get():
            raise Stalled("it ran too long without returning or awaiting")


@contextlib.contextmanager
def watched() -> Iterator[None]:
    """Mark the enclosed code, and the tasks that it starts, as the extension's."""
    token = _WATCHED.set(True)
    try:
        yield
    finally:
        _WATCHED.reset(token)


def describe(error: BaseException, folder: str) -> dict[str, str]:
    """Return a line for the screen, with the last place in `folder`, and the traceback."""
    message = str(error) if isinstance(error, UnusableError) else f"{type(error).__name__}: {error}".removesuffix(": ")
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename.startswith(folder + "/"):
            message += f" ({frame.filename.removeprefix(folder + '/')}, line {frame.lineno})"
            break
    return {"message": message[-1000:], "data": "".join(traceback.format_exception(error))[-50_000:]}
