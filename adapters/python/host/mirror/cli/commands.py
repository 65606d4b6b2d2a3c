"""Slash commands."""

import pathlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mirror.cli import actions
from mirror.config import JsonObject


@dataclass(frozen=True)
class RequiredArguments:
    """The command needs text after its name."""

    hint: str


@dataclass(frozen=True)
class OptionalArguments:
    """The command may have text after its name."""

    hint: str


@dataclass(frozen=True)
class CommandContext:
    """The workspace in which a command was typed."""

    model: str
    reasoning_effort: str
    conversation_id: str
    busy: bool
    cwd: pathlib.Path
    config: JsonObject


@dataclass(frozen=True)
class CommandDef:
    """A slash command. Its name has no slash, and without `arguments` it refuses text."""

    name: str
    description: str
    handler: Callable[[CommandContext, str], actions.Action | None]
    aliases: Sequence[str] = ()
    arguments: RequiredArguments | OptionalArguments | None = None
    edit_arguments_on_select: bool = False
    available_when_busy: bool = False
    hidden: bool = False
