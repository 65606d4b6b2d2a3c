"""Searchable lists."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Choice:
    """A row of a list."""

    value: str
    label: str
    detail: str = ""


@dataclass(frozen=True)
class Selector:
    """A list to choose from. `on_select` gets the row's value and may return an action.

    A `prefiltered` list does its own searching: it answers each SelectorSearchChanged
    with SelectorResultsLoaded.
    """

    id: str
    title: str
    choices: Sequence[Choice]
    on_select: Callable[[str], object] | None = None
    extension_id: str | None = None
    current: str | None = None
    empty: str = ""
    keep_open: bool = False
    prefiltered: bool = False
    loading: bool = False


def fuzzy_matches[T](items: Iterable[T], query: str, key: Callable[[T], str | Iterable[str]] = str) -> tuple[T, ...]:
    """Return the items whose text has the query's letters in order, whole matches first."""
    wanted = query.strip().casefold()
    whole: list[T] = []
    scattered: list[T] = []
    for item in items:
        fields = key(item)
        text = (fields if isinstance(fields, str) else " ".join(fields)).casefold()
        letters = iter(text)
        if wanted in text:
            whole.append(item)
        elif all(letter in letters for letter in wanted):
            scattered.append(item)
    return (*whole, *scattered)
