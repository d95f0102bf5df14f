"""Every command, as data. The menus, the toolbar and the list of shortcuts are made from this."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from beamroom.model.objectives import OBJECTIVES
from beamroom.scenario.moving import Item, Kind, added, removed
from beamroom_gui.services.exports import EXPORTS
from beamroom_gui.state.session import Session
from beamroom_gui.views.planning.overlay import Mode
from beamroom_gui.views.planning.teaching import Gallery

if TYPE_CHECKING:
    from beamroom_gui.app.window import MainWindow


class Command(NamedTuple):
    name: str
    text: str
    run: Callable[[], object]
    keys: tuple[str, ...] = ()
    icon: str = ""
    enabled: Callable[[], bool] | None = None
    checked: Callable[[], bool] | None = None
    short: str = ""  # on a button


GESTURES = {
    "Move something": "Drag it in the room",
    "Nudge it by 10 cm": "Arrow keys in the room",
    "Nudge it by 1 cm": "Shift and arrow keys",
    "Cancel a drag": "Esc",
    "Turn the room": "Drag the floor, or Ctrl and arrow keys",
    "Pan": "Drag with the right button",
    "Zoom": "Wheel, in the room or a plot; + and − in the room",
    "Turn a head": "Pause, and drag its number on the tiles",
    "Seek": "Click a plot",
    "Open a file or dataset": "Drop it on the window",
}


def _add(session: Session, kind: Kind, like: int | None = None) -> None:
    item = Item(kind, len(getattr(session.scenario, kind)))
    if session.edit(f"Add {item.name}", partial(added, kind=kind, like=like)):
        session.select(item)


def _listed_selection(session: Session) -> Item | None:
    """The selection, if it is one of a list that can grow and shrink."""
    item = session.selection
    return item if isinstance(item, Item) and item.kind != "base_station" else None


def _duplicate(session: Session) -> None:
    if item := _listed_selection(session):
        _add(session, item.kind, item.number)


def _delete(session: Session) -> None:
    if item := _listed_selection(session):
        session.edit(f"Delete {item.name}", partial(removed, item=item))


def _can_delete(session: Session) -> bool:
    item = _listed_selection(session)
    return item is not None and (item.kind != "users" or len(session.scenario.users) > 1)


def menus(window: "MainWindow") -> dict[str, list[Command | None]]:
    """None is a separator."""
    session, files, room = window.session, window.files, window.room
    clock = session.clock
    datasets = window.datasets

    def setting(key: str, value: str, text: str) -> Command:
        choose = partial(session.change_settings, **{key: value})
        return Command(value, text, choose, checked=lambda: getattr(session.settings, key) == value)

    def against(name: str, mode: Mode, text: str, keys: tuple[str, ...], short: str) -> Command:
        def toggle() -> None:
            off = window.overlay.mode == mode
            window.overlay.pin() if mode == "pinned" and not off else window.overlay.set_mode("none" if off else mode)
            window.tabs.setCurrentWidget(window.comparison)

        return Command(name, text, toggle, keys, checked=lambda: window.overlay.mode == mode, short=short)

    def reset() -> None:
        session.reset()
        room.reset_view()

    def theme(name: str) -> Command:
        return Command(
            name,
            f"&{name.capitalize()} theme",
            partial(window.set_theme, name),
            checked=lambda: window.theme.name == name,
        )

    return {
        "&File": [
            Command("new", "&New room", partial(files.open, "empty"), ("Ctrl+N",)),
            Command("gallery", "&Gallery and lessons…", lambda: Gallery(window).show(), ("Ctrl+G",)),
            Command("open", "&Open…", files.choose_and_open, ("Ctrl+O",)),
            Command("reload", "Re&load from disk", files.reload, enabled=lambda: session.document.path is not None),
            Command("save", "&Save scenario", files.save, ("Ctrl+S",)),
            Command("save_as", "Save scenario &as…", files.save_as, ("Ctrl+Shift+S",)),
            Command(
                "export",
                "Save sna&pshot…",
                window.exports.export_snapshot,
                ("Ctrl+E",),
                enabled=lambda: session.frame is not None,
            ),
            Command("take", "&Keep a snapshot below", window.shelf.take, ("S",)),
            None,
            Command("open_dataset", "Open &dataset folder…", datasets.choose_folder, ("Ctrl+Shift+O",)),
            Command("open_trace_file", "Open &trace file…", datasets.choose_file),
            Command(
                "reading",
                "&How traces are read…",
                datasets.change_reading,
                enabled=lambda: datasets.dataset is not None,
            ),
            Command(
                "synthetic",
                "Use a s&ynthetic audience",
                datasets.use_synthetic,
                enabled=lambda: session.scene.recording is not None,
            ),
            None,
            Command("quit", "&Quit", window.close, ("Ctrl+Q",)),
        ],
        "&Export": [
            Command(f"export_{name}", each.text, partial(window.exports.export, name)) for name, each in EXPORTS.items()
        ],
        "&Edit": [
            Command("undo", "&Undo", session.undo, ("Ctrl+Z",), "undo", lambda: bool(session.document.past)),
            Command(
                "redo", "&Redo", session.redo, ("Ctrl+Shift+Z", "Ctrl+Y"), "redo", lambda: bool(session.document.future)
            ),
            Command("reset", "Reset to the &last save", reset, ("Ctrl+R",)),
            None,
            Command("add_users", "Add u&ser", partial(_add, session, "users"), ("Ctrl+U",)),
            Command("add_irs", "Add &IRS panel", partial(_add, session, "irs"), ("Ctrl+I",)),
            Command("add_obstacles", "Add &obstacle", partial(_add, session, "obstacles"), ("Ctrl+B",)),
            Command(
                "duplicate",
                "Dupli&cate",
                partial(_duplicate, session),
                ("Ctrl+D",),
                "duplicate",
                lambda: bool(_listed_selection(session)),
            ),
            Command(
                "delete",
                "&Delete",
                partial(_delete, session),
                ("Del", "Backspace"),
                "delete",
                partial(_can_delete, session),
            ),
        ],
        "&Playback": [
            Command("play", "&Play or pause", lambda: session.set_playing(not clock.playing), ("Space",), "play"),
            Command("back", "Step &back", partial(session.step, -1), (",",), "back"),
            Command("forward", "Step &forward", partial(session.step, 1), (".",), "forward"),
            Command("start", "Go to the &start", partial(session.seek, 0), ("Home",), "start"),
            Command(
                "loop",
                "&Loop",
                lambda: setattr(clock, "looping", not clock.looping),
                ("L",),
                "loop",
                checked=lambda: clock.looping,
            ),
        ],
        "&Solver": [
            *(setting("objective", name, f"Maximise &{name}") for name in OBJECTIVES),
            None,
            setting("effort", "live", "&Live effort"),
            setting("effort", "thorough", "&Thorough effort"),
            None,
            setting("phases", "optimised", "&Optimised phases"),
            setting("phases", "random", "&Random phases"),
            setting("phases", "off", "&No IRS"),
            None,
            Command("own_solver", "&Your own solver or model…", window.solvers.choose_file),
        ],
        "Pl&an": [
            Command("place_irs", "Find the best place for the &IRS", window.placing.search_for_panel),
            Command(
                "place_station",
                "Find the best place for the &base station",
                partial(window.placing.search, Item("base_station")),
            ),
            Command("decide", "&What to buy…", partial(window.tools.show, "decide")),
            None,
            against("pin", "pinned", "&Pin this scene as A", ("A",), "Pin as A"),
            against("against_unicast", "unicast", "Set against &unicast", ("U",), "vs unicast"),
            against("against_no_irs", "no-irs", "Set against &no IRS", ("I",), "vs no IRS"),
        ],
        "&Tools": [
            Command("compare", "&Compare and sweep…", partial(window.tools.show, "compare"), ("Ctrl+K",)),
            Command("train", "&Train a policy…", partial(window.tools.show, "train")),
        ],
        "St&udies": [
            Command("powered-irs", "Self-&powered IRS…", partial(window.tools.show, "powered-irs")),
            Command("edge-caching", "Federated &edge caching…", partial(window.tools.show, "edge-caching")),
            Command("digital-twin", "&Digital twin…", partial(window.tools.show, "digital-twin")),
        ],
        "&View": [
            Command("reset_view", "&Reset view", room.reset_view, ("R",)),
            Command(
                "top_view",
                "&Top view",
                partial(room.reset_view, from_above=True),
                ("T",),
                enabled=lambda: not room.camera.flat,
            ),
            Command("present", "Pr&esent", window.presentation.toggle, ("F5",), checked=window.presentation.isVisible),
            None,
            Command("picture", "&Picture behind the tiles…", window.pictures.choose),
            Command(
                "no_picture", "&No picture", window.pictures.clear, enabled=lambda: window.tiles.picture is not None
            ),
            None,
            theme("dark"),
            theme("light"),
        ],
        "&Help": [Command("shortcuts", "&Shortcuts", lambda: window.menus.show_shortcuts(), ("F1",))],
    }
