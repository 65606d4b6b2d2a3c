"""The user's settings file."""

import json
import pathlib
from typing import Any

from mirror.host import link

type JsonObject = dict[str, Any]


def default_path() -> pathlib.Path:
    """Return the path of config.json."""
    return pathlib.Path.home() / ".mirror" / "config.json"


class Config:
    """Reads config.json, and has mirror change this extension's part of it."""

    def __init__(self, path: pathlib.Path | None = None) -> None:
        self.path = pathlib.Path(path or default_path())

    def read(self) -> JsonObject:
        """Return the whole file."""
        content = self.path.read_bytes().strip() if self.path.exists() else b""
        return dict(json.loads(content or b"{}"))

    def set_extension_config(self, _extension: str, config: JsonObject) -> None:
        """Replace the calling extension's configuration."""
        link.connect().request("configure", config=config).result()
