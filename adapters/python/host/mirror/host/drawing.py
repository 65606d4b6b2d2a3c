"""Draws prompt_toolkit containers off screen, as rows of styled spans."""

import functools
import itertools
from typing import Any

import prompt_toolkit.application
from prompt_toolkit.application import Application, current
from prompt_toolkit.input import DummyInput
from prompt_toolkit.layout import Layout, containers
from prompt_toolkit.layout.mouse_handlers import MouseHandlers
from prompt_toolkit.layout.screen import Screen, WritePosition
from prompt_toolkit.output import DummyOutput
from prompt_toolkit.styles import ANSI_COLOR_NAMES, default_pygments_style, default_ui_style, merge_styles

from mirror.host.faults import refuse_terminal
from mirror.host.link import Json

MAX_ROWS = 20

_SHEET = merge_styles([default_ui_style(), default_pygments_style()])

# The classes that take their colour from mirror's theme, by the last part of their name.
_ROLES = {
    "footer": "muted",
    "muted": "muted",
    "dim": "muted",
    "accent": "accent",
    "info": "accent",
    "success": "success",
    "warning": "warning",
    "error": "error",
}


def guard_terminal() -> None:
    """Make whatever would take over the terminal fail with the reason."""
    for method in ("run", "run_async"):
        setattr(Application, method, refuse_terminal)
    for function in ("in_terminal", "run_in_terminal"):
        setattr(prompt_toolkit.application, function, refuse_terminal)


def draw(widget: containers.AnyContainer, columns: int, *, shrink: bool) -> list[list[Json]]:
    """Return the widget's rows. With `shrink` it is no wider than it wants to be."""
    container, application = containers.to_container(widget), _application()
    application.layout = Layout(containers.HSplit([container, containers.Window()]))
    application.render_counter += 1  # controls cache their text by it
    screen = Screen()
    with current.set_app(application):
        if shrink:
            columns = min(columns, container.preferred_width(columns).preferred or columns)
        height = min(MAX_ROWS, container.preferred_height(columns, MAX_ROWS).preferred)
        container.write_to_screen(screen, MouseHandlers(), WritePosition(0, 0, columns, height), "", False, None)
        screen.draw_all_floats()
    return [_spans(screen, row, columns) for row in range(height)]


def _spans(screen: Screen, row: int, columns: int) -> list[Json]:
    # The cell after a wide character is empty.
    cells = [cell for column in range(columns) if (cell := screen.data_buffer[row][column]).char]
    while cells and cells[-1].char == " " and not _look(cells[-1].style).keys() & {"background", "reverse"}:
        cells.pop()
    runs = itertools.groupby(cells, lambda cell: _look(cell.style))
    return [{"text": "".join(cell.char for cell in run), **look} for look, run in runs]


@functools.cache
def _application() -> Application[Any]:
    return Application(input=DummyInput(), output=DummyOutput())


@functools.lru_cache(maxsize=1024)
def _look(style: str) -> Json:
    attributes = _SHEET.get_attrs_for_style_str(style)
    look: Json = {
        flag: True for flag in ("bold", "italic", "underline", "strike", "reverse") if getattr(attributes, flag)
    }
    for word in style.split():
        for name in word.removeprefix("class:").split(",") if word.startswith("class:") else ():
            if role := _ROLES.get(name.rpartition(".")[2]):
                look["role"] = role
    for key, colour in (("foreground", attributes.color), ("background", attributes.bgcolor)):
        if colour and colour not in ("default", "ansidefault"):
            look[key] = str(ANSI_COLOR_NAMES.index(colour) - 1) if colour in ANSI_COLOR_NAMES else f"#{colour}"
    return look
