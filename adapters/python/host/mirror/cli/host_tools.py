"""Tools that the model can call."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(frozen=True)
class ToolDefinition:
    """What the model knows of a tool. `parameters` is a JSON Schema."""

    name: str
    description: str
    parameters: Mapping[str, Any] | str
    needs_approval: bool = True
    timeout_seconds: float | None = 300


@dataclass(frozen=True)
class ToolResult:
    """The outcome of a call. The model reads `content`; the user sees `display`, if that is text."""

    content: str
    success: bool
    display: object = None


@dataclass(frozen=True)
class ExecutionContext:
    """Who made a call."""

    origin: str


MODEL_CONTEXT = ExecutionContext("model")


class HostTool(Protocol):
    """A tool. Its `execute` may leave out the second parameter."""

    @property
    def definition(self) -> ToolDefinition:
        """What the model knows of it."""

    async def execute(self, arguments: str, context: ExecutionContext = MODEL_CONTEXT) -> ToolResult:
        """Run one call, whose arguments are a JSON object."""
