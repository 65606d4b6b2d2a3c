"""A workspace as an extension sees it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from mirror.cli import actions, selection
from mirror.config import JsonObject


@dataclass(frozen=True)
class ActivityState:
    """Whether a turn is running."""

    busy: bool = False


@dataclass(frozen=True)
class StatusBarState:
    """What the footer shows."""

    model: str = ""
    reasoning_effort: str = ""
    approval_mode: str = ""
    view_mode: str = ""


@dataclass(frozen=True)
class SessionState:
    """The open conversation."""

    conversation_id: str = ""


@dataclass(frozen=True)
class LayoutState:
    """The terminal's width."""

    columns: int = 80


@dataclass(frozen=True)
class ComposerState:
    """The start of the draft."""

    text: str = ""


@dataclass(frozen=True)
class ApprovalState:
    """The call that waits for approval, if any."""

    request: actions.ApprovalRequest | None = None


@dataclass(frozen=True)
class SelectorState:
    """This extension's open list, if any, and the text being searched for."""

    selector: selection.Selector | None = None
    query: str = ""

    @property
    def id(self) -> str | None:
        """The open list's ID."""
        return self.selector.id if self.selector else None

    @property
    def active(self) -> bool:
        """Whether a list is open."""
        return self.selector is not None


@dataclass(frozen=True)
class SecretState:
    """This extension's open request for a secret, if any."""

    request: actions.SecretRequest | None = None

    @property
    def active(self) -> bool:
        """Whether a secret is being typed."""
        return self.request is not None


@dataclass(frozen=True)
class LifecycleState:
    """Whether the extension is being shut down."""

    quitting: bool = False


@dataclass(frozen=True)
class State:
    """All of it. `extensions` holds this extension's own state under its ID."""

    activity: ActivityState = ActivityState()
    status_bar: StatusBarState = StatusBarState()
    session: SessionState = SessionState()
    layout: LayoutState = LayoutState()
    composer: ComposerState = ComposerState()
    approval: ApprovalState = ApprovalState()
    selector: SelectorState = SelectorState()
    secret: SecretState = SecretState()
    lifecycle: LifecycleState = LifecycleState()
    extensions: Mapping[str, Any] = field(default_factory=dict)
    config: JsonObject = field(default_factory=dict)
