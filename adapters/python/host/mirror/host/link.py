"""JSON-RPC with mirror, a message a line."""

import functools
import itertools
import json
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

type Json = dict[str, Any]

MAX_LINE = 16 << 20


class Link:
    """Owns the real stdin and stdout. What the extension prints goes to stderr."""

    def __init__(self) -> None:
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._writing = threading.Lock()
        self._ids = itertools.count(1)
        self._waiting: dict[int, Future[Any]] = {}

    def send(self, **message: object) -> None:
        """Write one message."""
        line = json.dumps({"jsonrpc": "2.0", **message}, allow_nan=False).encode() + b"\n"
        if len(line) > MAX_LINE:
            raise ValueError("a message to mirror is larger than 16 MiB")
        with self._writing:
            self._output.write(line)
            self._output.flush()

    def notify(self, method: str, **params: object) -> None:
        """Send a message that has no answer."""
        self.send(method=method, params=params)

    def request(self, method: str, **params: object) -> Future[Any]:
        """Send a message, and return its answer to come. Cancelling that cancels the work."""
        number = next(self._ids)
        answer = self._waiting[number] = Future()
        answer.add_done_callback(lambda _: self.notify("cancel", id=number) if answer.cancelled() else None)
        self.send(id=number, method=method, params=params)
        return answer

    def listen(self, receive: Callable[[Json], object]) -> None:
        """Read until mirror closes the pipe, passing on all but answers."""
        for line in self._input:
            message = json.loads(line)
            if "method" in message:
                receive(message)
            elif (answer := self._waiting.pop(message["id"])).set_running_or_notify_cancel():
                if "error" in message:
                    answer.set_exception(RuntimeError(message["error"]["message"]))
                else:
                    answer.set_result(message.get("result"))


@functools.cache
def connect() -> Link:
    """Return the process's one link."""
    return Link()
