"""What a column holds, going by its title."""

import re
from typing import NamedTuple

_UNITS = {
    "deg": r"deg(ree)?s?|°|º|\\xb0",
    "rad": r"rad(ian)?s?",
    "s": r"s|secs?|seconds?",
    "ms": r"ms|msecs?|millis(ec(ond)?s?)?",
    "us": r"[uµμ]s|usecs?|micros(ec(ond)?s?)?",
    "ns": r"ns|nsecs?|nanos(ec(ond)?s?)?",
}
_LENGTHS = {
    "m": r"m|met(er|re)s?",
    "cm": r"cm|centimet(er|re)s?",
    "mm": r"mm|millimet(er|re)s?",
    "in": r"in|inch(es)?",
    "ft": r"ft|feet",
}
_LENGTH_UNIT = re.compile(rf"(?i)[\[(\uff08_ ](?P<unit>{'|'.join(_LENGTHS.values())})[\])\uff09]?$")

# The ranks of a pose's column. The lowest wins.
NAMED = -1
HEAD = 0
RAW = 1
GAZE = 2
_HEAD_WORDS = (
    "head|hmd|headset|camera|cam|main|cent(er|re)eye|anchor|ovr|xr|vr|device|tracker|player|user|view|viewport|"
    "pose|transform|field|msg|data|world|global|unit"
)
_OWNERS = {
    HEAD: rf"({_HEAD_WORDS})*",
    RAW: rf"({_HEAD_WORDS})*(raw|local|imu|sensor)({_HEAD_WORDS})*",
    GAZE: r"gaze",
}
# What stands beside x, y, z or w in a title. A rotation is a quaternion if it has a w, and Euler angles if not.
_ROTATION = "rot|rotation|orientation|orient|ori"
_QUATERNION = rf"({_ROTATION})?(q|quat|quaternion)({_ROTATION})?|qrs"
_PARTS = {
    "q": _QUATERNION,
    "r": rf"r|{_ROTATION}",
    "e": rf"({_ROTATION})?(euler(angles?)?|angles?)({_ROTATION})?",
    "d": r"(look)?(dir|direction|forward|fwd)(vec|vector)?|look",
    "v": r"v|d|f|vec|vector",
    "p": r"p|t|pos|position|translation|trans|loc|location|prsr",
}
_OF_A_POSE = {
    "yaw": rf"({_ROTATION}|euler|angles?)?(yaw|longitude|long?|azimuth|az)(angle)?",
    "pitch": rf"({_ROTATION}|euler|angles?)?(pitch|latitude|lat|elevation|el)(angle)?",
    "roll": rf"({_ROTATION}|euler|angles?)?roll(angle)?",
    **{f"{kind}{c}": rf"({words}){c}|{c}({words})" for kind, words in _PARTS.items() for c in "xyzw"},
    **{f"n{n}": rf"({_QUATERNION}|{_ROTATION}){n}" for n in range(5)},
    **{c: c for c in "xyzw"},
    **{way: way for way in ("forward", "right", "up")},  # as `beamroom traces --csv` writes positions
}
# For each role, its names by rank, without case, punctuation or unit.
_ROLES = {
    "viewer": (
        r"(viewer|user|subject|participant|person)(id|name|no|number|index)?",
        r"uid|pid|player(id)?",
        r"id|name",
    ),
    "video": (r"(video|clip|movie)(id|name|no|number)?",),
    "time": (
        r"(playback|video|media)time",
        r"time|t|elapsed(time)?|n?sec(onds?|s)?|nanosec|(milli|micro|nano)s(econds)?|ms",
        r"timestamp|ts|(field)?(header)?stamp",
        r"(unity|game|app|frame|sample|session|relative|rel)time(stamp)?|timeelapsed|(real)?timesince\w+",
        r"(unix|epoch|system|utc|local|real|wall|device|date)(time|timestamp)|timestamp(unix|utc)|epoch",
    ),
    "dt": (r"dt|delta(t|time)|timedelta",),
    "frame": (r"viewframe", r"frames?(number|num|no|nr|id|index|idx|count)?|noframes"),
    **{role: tuple(f"{owner}({name})" for owner in _OWNERS.values()) for role, name in _OF_A_POSE.items()},
}
_PATTERNS = {role: [re.compile(name) for name in names] for role, names in _ROLES.items()}
_LONGEST_TITLE = 100


class Column(NamedTuple):
    rank: int
    position: int
    title: str
    unit: str | None


def name_and_unit(title: str) -> tuple[str, str | None]:
    """A title's letters and digits in lower case, and the unit that it ends with."""
    title = _LENGTH_UNIT.sub("", title)
    words = re.findall(r"\\xb0|[°º]|[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title).lower())
    unit = next((unit for unit, pattern in _UNITS.items() if words and re.fullmatch(pattern, words[-1])), None)
    if unit and len(words) > 1:
        words = words[: -2 if words[-2] == "in" else -1]
    return "".join(words), unit


def length_unit(title: str) -> str | None:
    """The unit of length that a title ends with."""
    found = _LENGTH_UNIT.search(title)
    return next(
        (unit for unit, words in _LENGTHS.items() if found and re.fullmatch(words, found["unit"].lower())), None
    )


def roles_of(title: str) -> dict[str, int]:
    """The roles that a title fits, each with its rank."""
    name = name_and_unit(title[:_LONGEST_TITLE])[0]
    if not name[:1].isalpha():
        return {}
    ranks: dict[str, int] = {}
    for role, patterns in _PATTERNS.items():
        for rank, pattern in enumerate(patterns):
            if pattern.fullmatch(name):
                ranks.setdefault(role, rank)
    return ranks


def as_pair(role: str, column: Column) -> str:
    """How the user would give a column that role."""
    in_full = {"e": "euler_", "d": "dir_", "n": "q"}
    if re.fullmatch(r"[edn][xyzw0-4]", role):
        role = in_full[role[0]] + role[1]
    return f"{role}={column.position + 1}"
