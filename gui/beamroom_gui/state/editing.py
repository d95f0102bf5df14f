"""Adding, duplicating and deleting the things in the room, and the parts of the building."""

from functools import partial

import numpy as np

from beamroom.scenario import Scenario, edited
from beamroom.scenario.items import Item, Kind, all_of
from beamroom.scenario.moving import added, removed
from beamroom.scenario.parts import Part, wall_number
from beamroom.scenario.wall_edits import split, without_part
from beamroom_gui.state.document import Document
from beamroom_gui.state.notices import Notices
from beamroom_gui.state.selection import Selection


def add(document: Document, selection: Selection, kind: Kind, like: int | None = None) -> None:
    item = Item(kind, len(all_of(document.scenario, kind)))
    if document.edit(f"Add {item.name}", partial(added, kind=kind, like=like)):
        selection.select(item)


def can_duplicate(selection: Selection) -> bool:
    return selection.item is not None


def duplicate(document: Document, selection: Selection) -> None:
    if item := selection.item:
        add(document, selection, item.kind, like=item.number)


def can_delete(document: Document, selection: Selection) -> bool:
    if item := selection.item:  # the last station and the last user stay
        return item.kind in ("irs", "obstacles") or len(all_of(document.scenario, item.kind)) > 1
    return selection.part is not None or selection.subject == "backdrop"


def delete(document: Document, selection: Selection) -> None:
    if item := selection.item:
        document.edit(f"Delete {item.name}", partial(removed, item=item))
    elif (part := selection.part) and document.edit(f"Delete {part.name}", partial(without_part, part=part)):
        selection.select("room")  # or a second press would delete some other wall
    elif selection.subject == "backdrop":
        remove_backdrop(document)


def remove_backdrop(document: Document) -> None:
    document.edit("Remove the picture", partial(edited, changes={"backdrop": None}))


def add_corner(document: Document, selection: Selection, wall: Part, point: np.ndarray) -> bool:
    if is_added := document.edit(f"Add a corner to {wall.name}", partial(split, part=wall, point=point)):
        selection.select(Part("corners", 2 * wall_number(document.scenario.geometry, wall) + 1))
    return is_added


def open_or_shut(document: Document, opening: Part | None) -> None:
    if opening and opening.kind == "openings":
        is_open = document.scenario.openings[opening.number].open
        changes = {f"openings.{opening.number}.open": not is_open}
        document.edit(f"{'Shut' if is_open else 'Open'} {opening.name}", partial(edited, changes=changes))


def say_what_went(notices: Notices, before: Scenario, after: Scenario) -> None:
    """Tell of any partitions and openings that a change of the walls has left no place for."""
    counts = {
        noun: len(getattr(before, f"{noun}s")) - len(getattr(after, f"{noun}s")) for noun in ("partition", "opening")
    }
    gone = [f"{count:,} {noun}{'s' * (count > 1)}" for noun, count in counts.items() if count > 0]
    if gone:
        notices.inform(f"That left no place for {' and '.join(gone)}. Undo brings everything back.")
