"""Adding, duplicating and deleting the things in the room."""

from functools import partial

from beamroom.scenario.items import Item, Kind
from beamroom.scenario.moving import added, removed
from beamroom_gui.state.document import Document
from beamroom_gui.state.selection import Selection


def _listed_item(selection: Selection) -> Item | None:
    """The selected item, if it is one of a list that can grow and shrink."""
    item = selection.item
    return item if item and item.kind != "base_station" else None


def add(document: Document, selection: Selection, kind: Kind, like: int | None = None) -> None:
    item = Item(kind, len(getattr(document.scenario, kind)))
    if document.edit(f"Add {item.name}", partial(added, kind=kind, like=like)):
        selection.select(item)


def can_duplicate(selection: Selection) -> bool:
    return _listed_item(selection) is not None


def duplicate(document: Document, selection: Selection) -> None:
    if item := _listed_item(selection):
        add(document, selection, item.kind, like=item.number)


def can_delete(document: Document, selection: Selection) -> bool:
    is_last_user = selection.user is not None and len(document.scenario.users) == 1
    return _listed_item(selection) is not None and not is_last_user


def delete(document: Document, selection: Selection) -> None:
    if item := _listed_item(selection):
        document.edit(f"Delete {item.name}", partial(removed, item=item))
