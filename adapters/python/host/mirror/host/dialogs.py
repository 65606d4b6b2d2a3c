"""How actions change an extension's open list or secret prompt."""

from dataclasses import replace

from mirror.cli import actions, state
from mirror.host.link import Json


def reduce(now: state.State, action: object) -> state.State:
    """Return the state after an action. At most one dialog is open."""
    listed, query = now.selector.selector, now.selector.query
    match action:
        case actions.RequestSecret(request):
            return replace(now, selector=state.SelectorState(), secret=state.SecretState(request))
        case actions.OpenSelector(opened):
            kept = query if opened.id == now.selector.id else ""
            return replace(now, selector=state.SelectorState(opened, kept), secret=state.SecretState())
        case _ if listed is None:
            return now
        case actions.CloseSelector():
            listed = None
        case actions.ClearSelector(wanted) if wanted in (None, now.selector.id):
            listed = None
        case actions.SelectorChoiceSelected() if listed and not listed.keep_open:
            listed = None
        case actions.SelectorChoiceSelected(value) if listed:
            listed = replace(listed, current=value)
        case actions.SelectorSearchChanged(typed):
            query = typed
        case actions.SelectorResultsLoaded(wanted, searched, choices, loading) if listed:
            if (wanted, searched) == (listed.id, query):
                listed = replace(listed, choices=choices, loading=loading)
        case actions.MoveSelectorSelection(offset) if listed and listed.choices:
            values = [choice.value for choice in listed.choices]
            at = values.index(listed.current) if listed.current in values else 0
            listed = replace(listed, current=values[(at + offset) % len(values)])
    return replace(now, selector=state.SelectorState(listed, query if listed else ""))


def describe(now: state.State) -> Json | None:
    """Return the open dialog as the protocol has it."""
    if secret := now.secret.request:
        return {"id": f"secret {secret.id}", "secret": True, "title": secret.prompt}
    if not (listed := now.selector.selector):
        return None
    return {
        "id": f"list {listed.id}",
        "title": listed.title,
        "detail": "Loading…" if listed.loading else "" if listed.choices else listed.empty,
        "value": "" if listed.current is None else str(listed.current),
        "choices": [{"value": str(c.value), "label": c.label, "detail": c.detail} for c in listed.choices],
        "live": bool(listed.prefiltered),
        "keep_open": bool(listed.keep_open),
    }
