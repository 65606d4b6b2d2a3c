"""What happens in a workspace, and what an extension can ask for. Reducers see both."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mirror.cli import selection


class Action:
    """The base of all actions."""


class ExtensionAction(Action):
    """The base of an extension's own actions."""


@dataclass(frozen=True)
class ApprovalRequest:
    """A tool call that waits for the user. `args` is JSON."""

    call_id: str
    name: str
    args: str


@dataclass(frozen=True)
class SecretRequest:
    """A masked prompt. `on_submit` gets the text and may return an action."""

    id: str
    prompt: str
    extension_id: str | None
    on_submit: Callable[[str], object]


@dataclass(frozen=True)
class RoutedExtensionAction(Action):
    """An action for one extension alone."""

    extension_id: str
    action: object


@dataclass(frozen=True)
class ExtensionLoaded(Action):
    """An extension, this one or another, is in the workspace and can be sent actions."""

    extension_id: str


@dataclass(frozen=True)
class SessionOpened(Action):
    """A conversation was opened. Only an extension that keeps its state sees this."""

    conversation_id: str


@dataclass(frozen=True)
class TurnStarted(Action):
    """Work on a prompt has begun."""


@dataclass(frozen=True)
class TurnFinished(Action):
    """Work on a prompt has ended, in whatever way."""


@dataclass(frozen=True)
class UserMessageObserved(Action):
    """The user's prompt was stored."""

    content: str


@dataclass(frozen=True)
class RecordResponseUsage(Action):
    """The model finished a reply."""

    completion_tokens: int


@dataclass(frozen=True)
class ApprovalRequested(Action):
    """A call waits for approval."""

    request: ApprovalRequest


@dataclass(frozen=True)
class ClearApproval(Action):
    """No call waits for approval any more."""


@dataclass(frozen=True)
class DecideApproval(Action):
    """Answers the approval that is waiting."""

    approved: bool


@dataclass(frozen=True)
class ShowText(Action):
    """Prints text in the transcript. A style that names "error" or "warning" makes it one."""

    text: str
    style: str = ""


@dataclass(frozen=True)
class SubmitInstruction(Action):
    """Sends a prompt to the model."""

    instruction: str


@dataclass(frozen=True)
class SetModel(Action):
    """Does what /model does."""

    model_id: str


@dataclass(frozen=True)
class SetApprovalMode(Action):
    """Sets the workspace's approval mode until mirror exits."""

    mode: str


@dataclass(frozen=True)
class RequestSecret(Action):
    """Asks the user for a secret."""

    request: SecretRequest


@dataclass(frozen=True)
class OpenSelector(Action):
    """Shows a list, in place of the extension's last one."""

    selector: selection.Selector


@dataclass(frozen=True)
class CloseSelector(Action):
    """Closes the list, as Escape does."""


@dataclass(frozen=True)
class ClearSelector(Action):
    """Closes the list, if it has this ID or none is given."""

    selector_id: str | None = None


@dataclass(frozen=True)
class SelectorSearchChanged(Action):
    """The user changed the search text of a prefiltered list."""

    query: str


@dataclass(frozen=True)
class SelectorResultsLoaded(Action):
    """Replaces the rows of a list, unless the search text has changed since."""

    selector_id: str
    query: str
    choices: Sequence[selection.Choice]
    loading: bool = False


@dataclass(frozen=True)
class MoveSelectorSelection(Action):
    """Moves the highlight by some rows."""

    offset: int


@dataclass(frozen=True)
class SelectorChoiceSelected(Action):
    """A row was chosen."""

    value: str
