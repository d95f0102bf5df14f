"""Every command, as data. The menus, the toolbar and the list of shortcuts are made from this."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from beamroom.model.objectives import OBJECTIVES
from beamroom.scenario.items import Item, Kind
from beamroom.solvers.settings import objectives_for
from beamroom_gui.services.datasets import Datasets
from beamroom_gui.services.exports import EXPORTS, Exports
from beamroom_gui.services.files import Files
from beamroom_gui.services.pictures import Pictures
from beamroom_gui.services.snapshots import Snapshots
from beamroom_gui.services.solver_choice import Solvers
from beamroom_gui.state import channels, editing, walks
from beamroom_gui.state.document import Document
from beamroom_gui.state.glitch_scan import GlitchScan
from beamroom_gui.state.glitch_study import GlitchStudy
from beamroom_gui.state.headset import Headset
from beamroom_gui.state.overlay import Mode, Overlay
from beamroom_gui.state.playback import Playback
from beamroom_gui.state.selection import Selection
from beamroom_gui.state.session import Session
from beamroom_gui.state.solving import Solving
from beamroom_gui.state.tile_look import TileLook
from beamroom_gui.state.turn_choice import TurnChoice
from beamroom_gui.tools.windows import Tools
from beamroom_gui.views.drafting.backdrops import Backdrops
from beamroom_gui.views.drafting.board import Drafting
from beamroom_gui.views.drafting.tool import ToolName
from beamroom_gui.widgets.theme import THEMES

Run = Callable[[], object]


class Command(NamedTuple):
    name: str
    text: str
    run: Run
    keys: tuple[str, ...] = ()
    icon: str = ""
    enabled: Callable[[], bool] | None = None
    checked: Callable[[], bool] | None = None
    short: str = ""  # on a button


class Separator:
    pass


class FileList(NamedTuple):
    """A submenu that is filled with paths each time that it opens."""

    title: str
    paths: Callable[[], list[str]]
    open: Callable[[str], object]


class Menu(NamedTuple):
    title: str
    entries: Sequence[Command | Menu | FileList | Separator]


SEPARATOR = Separator()
GESTURES = {
    "Move something": "Drag it in the room",
    "Nudge it by 10 cm": "Arrow keys in the room",
    "Nudge it by 1 cm": "Shift and arrow keys",
    "Cancel a drag": "Esc",
    "Turn the room": "Drag the floor, or Ctrl and arrow keys",
    "Pan": "Drag with the right button; in the top view, drag the floor",
    "Zoom": "Wheel, in the room or a plot; + and − in the room",
    "Move a wall, a corner or a door": "Drag it in the top view",
    "Add a corner; open or shut a door": "Double-click the wall or the door",
    "Draw or drag without snapping": "Hold Shift",
    "Draw a wall of a given length": "Type it, and press Enter",
    "Take back the last point": "Backspace",
    "Turn a head": "Pause, and drag its number on the tiles",
    "Show one turn": "Click it under the room; then arrow keys, and Esc for all",
    "Seek": "Click a plot",
    "Open a file or dataset": "Drop it on the window",
}


def file_menu(
    session: Session,
    files: Files,
    snapshots: Snapshots,
    exports: Exports,
    datasets: Datasets,
    *,
    recent_paths: Callable[[], list[str]],
    show_gallery: Run,
    keep_snapshot: Run,
    quit_: Run,
) -> Menu:
    document = session.document
    exporting = [Command(f"export_{name}", each.text, partial(exports.export, name)) for name, each in EXPORTS.items()]
    entries: list[Command | Menu | FileList | Separator] = [
        Command("new", "&New room", partial(files.open, "empty"), ("Ctrl+N",)),
        Command("gallery", "&Gallery and lessons…", show_gallery, ("Ctrl+G",)),
        Command("open", "&Open…", files.choose_and_open, ("Ctrl+O",)),
        Command("import_plan", "Import a &floor plan…", files.choose_and_import),
        Command("reload", "Re&load from disk", files.reload, enabled=lambda: document.path is not None),
        FileList("Open &recent", recent_paths, files.open),
        Command("save", "&Save scenario", files.save, ("Ctrl+S",)),
        Command("save_as", "Save scenario &as…", files.save_as, ("Ctrl+Shift+S",)),
        Command("export", "Save sna&pshot…", snapshots.save, ("Ctrl+E",), enabled=lambda: bool(session.playback.frame)),
        Menu("&Export", exporting),
        Command("take", "&Keep a snapshot below", keep_snapshot, ("S",)),
        SEPARATOR,
        Command("open_dataset", "Open &dataset folder…", datasets.choose_folder, ("Ctrl+Shift+O",)),
        Command("open_trace_file", "Open &trace file…", datasets.choose_file),
        Command(
            "reading", "&How traces are read…", datasets.change_reading, enabled=lambda: datasets.dataset is not None
        ),
        Command(
            "synthetic",
            "Use a s&ynthetic audience",
            datasets.use_synthetic,
            enabled=lambda: document.scene.recording is not None,
        ),
        SEPARATOR,
        Command("quit", "&Quit", quit_, ("Ctrl+Q",)),
    ]
    return Menu("&File", entries)


def edit_menu(document: Document, selection: Selection, *, reset: Run) -> Menu:
    add = partial(editing.add, document, selection)
    entries: list[Command | Separator] = [
        Command("undo", "&Undo", document.undo, ("Ctrl+Z",), icon="undo", enabled=lambda: bool(document.past)),
        Command(
            "redo",
            "&Redo",
            document.redo,
            ("Ctrl+Shift+Z", "Ctrl+Y"),
            icon="redo",
            enabled=lambda: bool(document.future),
        ),
        Command("reset", "Reset to the &last save", reset, ("Ctrl+R",)),
        SEPARATOR,
        Command("add_users", "Add u&ser", partial(add, "users"), ("Ctrl+U",)),
        Command("add_station", "Add s&tation", partial(add, "base_station"), ("Ctrl+Shift+B",)),
        Command("add_irs", "Add &IRS panel", partial(add, "irs"), ("Ctrl+I",)),
        Command("add_obstacles", "Add &obstacle", partial(add, "obstacles"), ("Ctrl+B",)),
        Command(
            "duplicate",
            "Dupli&cate",
            partial(editing.duplicate, document, selection),
            ("Ctrl+D",),
            icon="duplicate",
            enabled=partial(editing.can_duplicate, selection),
        ),
        Command(
            "delete",
            "&Delete",
            partial(editing.delete, document, selection),
            ("Del", "Backspace"),
            icon="delete",
            enabled=partial(editing.can_delete, document, selection),
        ),
    ]
    return Menu("&Edit", entries)


def walls_menu(session: Session, drafting: Drafting, backdrops: Backdrops) -> Menu:
    document, selection = session.document, session.selection

    def has_room() -> bool:
        return document.has_room

    def has_picture() -> bool:
        return drafting.picture is not None

    def has_opening() -> bool:
        return selection.part is not None and selection.part.kind == "openings"

    def turn(name: str, text: str, key: str, by_deg: float) -> Command:
        act = partial(walks.turn_selected, session, by_deg)
        return Command(name, text, act, (key,), enabled=lambda: has_room() and selection.user is not None)

    def tool(name: ToolName, text: str, *keys: str, enabled: Callable[[], bool] = has_room) -> Command:
        take_up = partial(drafting.take_up, name)
        return Command(name, text, take_up, keys, name, enabled, lambda: drafting.is_on and drafting.tool_name == name)

    entries: list[Command | Separator] = [
        tool("select", "&Select and move", "V"),
        tool("outline", "Draw a new &outline", "O"),
        tool("partitions", "Draw &walls", "W"),
        tool("corner", "Add a &corner", "C"),
        tool("door", "Add a &door", "D"),
        tool("window", "Add a wi&ndow", "N"),
        Command(
            "open_or_shut",
            "O&pen or shut",
            lambda: editing.open_or_shut(document, selection.part),
            ("Shift+D",),
            enabled=has_opening,
        ),
        Command("snap", "Snappin&g", drafting.toggle_snapping, ("G",), "snap", checked=lambda: drafting.snaps),
        SEPARATOR,
        tool("path", "Draw a user's pat&h", "P"),
        Command(
            "remove_path",
            "R&emove the path",
            partial(walks.remove_path, session),
            ("Shift+P",),
            enabled=partial(walks.has_path, session),
        ),
        turn("turn_left", "Turn the user &left", "Q", walks.TURN_STEP_DEG),
        turn("turn_right", "Turn the user r&ight", "E", -walks.TURN_STEP_DEG),
        SEPARATOR,
        Command("trace", "&Trace a picture of a plan…", backdrops.choose, ("Ctrl+T",), "trace", has_room),
        tool("scale", "Sc&ale the picture", enabled=has_picture),
        tool("slide", "&Move the picture", enabled=has_picture),
        Command(
            "remove_backdrop",
            "&Remove the picture",
            partial(editing.remove_backdrop, document),
            enabled=lambda: document.scenario.backdrop is not None,
        ),
    ]
    return Menu("&Walls", entries)


def playback_menu(playback: Playback, turns: TurnChoice, scan: GlitchScan, glitches: GlitchStudy) -> Menu:
    entries: list[Command | Separator] = [
        Command("play", "&Play or pause", playback.toggle_playing, ("Space",), icon="play"),
        Command("back", "Step &back", partial(playback.step, -1), (",",), icon="back"),
        Command("forward", "Step &forward", partial(playback.step, 1), (".",), icon="forward"),
        Command("start", "Go to the &start", partial(playback.seek, 0), ("Home",), icon="start"),
        Command("loop", "&Loop", playback.toggle_looping, ("L",), icon="loop", checked=lambda: playback.clock.looping),
        SEPARATOR,
        Command("next_turn", "&Next turn", partial(turns.step, 1), ("]",)),
        Command("previous_turn", "P&revious turn", partial(turns.step, -1), ("[",)),
        Command("all_turns", "&All turns", partial(turns.choose, None), enabled=lambda: turns.turn is not None),
        SEPARATOR,
        Command(
            "scan",
            "S&can for glitches, or stop",
            scan.toggle,
            enabled=lambda: scan.is_possible and not scan.is_complete,
            short="Scan",
        ),
        Command("next_glitch", "Next &glitch", partial(glitches.step, 1), (">",), icon="forward"),
        Command("previous_glitch", "Pre&vious glitch", partial(glitches.step, -1), ("<",), icon="back"),
    ]
    return Menu("&Playback", entries)


def solver_menu(solving: Solving, solvers: Solvers) -> Menu:
    def setting(key: str, value: str, text: str) -> Command:
        choose = partial(solving.change_settings, **{key: value})
        return Command(value, text, choose, checked=lambda: getattr(solving.settings, key) == value)

    def objective(name: str) -> Command:
        command = setting("objective", name, f"Objective: &{name}")
        return command._replace(enabled=lambda: name in objectives_for(solving.solver))

    entries: list[Command | Separator] = [
        *map(objective, OBJECTIVES),
        SEPARATOR,
        setting("effort", "live", "&Live effort"),
        setting("effort", "thorough", "&Thorough effort"),
        SEPARATOR,
        setting("phases", "optimised", "&Optimised phases"),
        setting("phases", "random", "&Random phases"),
        setting("phases", "off", "&No IRS"),
        SEPARATOR,
        Command("own_solver", "&Your own solver or model…", solvers.choose_file),
    ]
    return Menu("&Solver", entries)


def plan_menu(session: Session, overlay: Overlay, tools: Tools, *, place: Callable[[Item], None]) -> Menu:
    def place_one(kind: Kind) -> None:
        """The selected one, or else the first."""
        item = session.selection.item
        place(item if item and item.kind == kind else Item(kind))

    def against(name: str, mode: Mode, text: str, key: str, short: str) -> Command:
        toggle = partial(overlay.toggle, mode)
        return Command(name, text, toggle, (key,), checked=lambda: overlay.mode == mode, short=short)

    entries: list[Command | Separator] = [
        Command("place_irs", "Find the best place for the &IRS", partial(place_one, "irs")),
        Command("place_station", "Find the best place for the &base station", partial(place_one, "base_station")),
        Command(
            "free_channels",
            "Plan the &channels automatically",
            partial(channels.free, session.document),
            enabled=partial(channels.can_free, session.document),
        ),
        Command(
            "fix_channels",
            "&Fix the channels as planned",
            partial(channels.fix, session),
            enabled=partial(channels.can_fix, session),
        ),
        _tool(tools, "decide", "&What to buy…"),
        _tool(tools, "survey", "Check against a &site survey…"),
        SEPARATOR,
        against("pin", "pinned", "&Pin this scene as A", key="A", short="Pin as A"),
        against("against_unicast", "unicast", "Set against &unicast", key="U", short="vs unicast"),
        against("against_no_irs", "no-irs", "Set against &no IRS", key="I", short="vs no IRS"),
    ]
    return Menu("Pl&an", entries)


def _tool(tools: Tools, name: str, text: str, keys: tuple[str, ...] = ()) -> Command:
    return Command(name, text, partial(tools.show, name), keys)


def tools_menu(tools: Tools, choose_predictor: Callable[[], object]) -> Menu:
    entries = [_tool(tools, "compare", "&Compare and sweep…", ("Ctrl+K",)), _tool(tools, "train", "&Train a policy…")]
    entries.append(_tool(tools, "predict", "Score and train &predictors…"))
    entries.append(Command("own_predictor", "&Your own predictor or model…", choose_predictor))
    return Menu("&Tools", entries)


def studies_menu(tools: Tools) -> Menu:
    entries = [
        _tool(tools, "powered-irs", "Self-&powered IRS…"),
        _tool(tools, "edge-caching", "Federated &edge caching…"),
        _tool(tools, "digital-twin", "&Digital twin…"),
    ]
    return Menu("St&udies", entries)


def view_menu(
    look: TileLook,
    pictures: Pictures,
    headset: Headset,
    *,
    reset_view: Callable[..., None],
    is_flat: bool,
    present: Run,
    is_presenting: Callable[[], bool],
    set_theme: Callable[[str], None],
    theme_name: Callable[[], str],
) -> Menu:
    def theme(name: str) -> Command:
        text = f"&{name.capitalize()} theme"
        return Command(name, text, partial(set_theme, name), checked=lambda: theme_name() == name)

    entries: list[Command | Separator] = [
        Command("reset_view", "&Reset view", reset_view, ("R",)),
        Command("top_view", "&Top view", partial(reset_view, from_above=True), ("T",), enabled=lambda: not is_flat),
        Command("present", "Pr&esent", present, ("F5",), checked=is_presenting),
        SEPARATOR,
        Command("headset", "&Headset view", headset.toggle, ("H",), checked=lambda: headset.is_shown),
        Command("picture", "360° &picture for the tiles and headset…", pictures.choose, short="Picture…"),
        Command("no_picture", "&No picture", pictures.clear, enabled=lambda: look.backdrop is not None),
        SEPARATOR,
        *(theme(name) for name in THEMES),
    ]
    return Menu("&View", entries)


def help_menu(*, show_shortcuts: Run) -> Menu:
    return Menu("&Help", [Command("shortcuts", "&Shortcuts", show_shortcuts, ("F1",))])
