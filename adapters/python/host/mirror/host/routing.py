"""Carries an action from one extension's process to another's."""

import base64
import io
import pickle

from mirror.cli import actions
from mirror.host.faults import UnusableError


class _Reader(pickle.Unpickler):
    """Gives a class that only the sender has a stand-in with the same name and fields."""

    def find_class(self, module: str, name: str) -> object:
        try:
            return super().find_class(module, name)
        except (ImportError, AttributeError):
            return type(name, (actions.ExtensionAction,), {})


def pack(action: object) -> str:
    """Return a copy of an action as text."""
    try:
        return base64.b64encode(pickle.dumps(action)).decode()
    except (pickle.PickleError, TypeError, AttributeError) as error:
        raise UnusableError(f"an action for another extension must be plain data: {error}") from error


def unpack(text: str) -> object:
    """Return the action that another enabled extension, which has this one's rights, packed."""
    return _Reader(io.BytesIO(base64.b64decode(text))).load()
