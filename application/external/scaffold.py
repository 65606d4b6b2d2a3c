"""Shows the text of /SCAFFOLD below the prompt."""

from collections.abc import Sequence
from dataclasses import dataclass

from prompt_toolkit.layout import containers, controls

from mirror.cli import actions, commands, extension, state


@dataclass(frozen=True)
class SetText(actions.ExtensionAction):
    text: str


class Widget(extension.Extension[str, None, None]):
    supports_local = True

    @classmethod
    def id(cls) -> str:
        return "user/SCAFFOLD"

    @staticmethod
    def initial_state() -> str:
        return "SCAFFOLD is ready"

    def slash_commands(self) -> Sequence[commands.CommandDef]:
        def set_text(_context: commands.CommandContext, text: str) -> actions.Action:
            return actions.RoutedExtensionAction(self.id(), SetText(text))

        optional = commands.OptionalArguments("[text]")
        return (commands.CommandDef("SCAFFOLD", "Set the widget's text", set_text, arguments=optional),)

    def reduce(self, global_state: state.State, action: actions.Action) -> tuple[str, tuple[()]]:
        match action:
            case actions.RoutedExtensionAction(action=SetText(text)):
                return text, ()
        return self.require_state(global_state), ()

    def render_region(self) -> extension.RenderRegion:
        return extension.RenderRegion.WIDGET_BELOW_PROMPT

    def render(self, global_state: state.State, extension_state: str) -> containers.AnyContainer | None:
        if not extension_state:
            return None
        return containers.Window(controls.FormattedTextControl([("class:footer", extension_state)]), height=1)
