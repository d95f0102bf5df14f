"""The largest slot that Beamroom accepts."""

MAX_USERS = 256
MAX_STATIONS = 16
MAX_CHANNEL = 1_000
MAX_ANTENNAS = 64
MAX_ELEMENTS = 65_536
MAX_TILES = 1_024  # of one picture
MAX_TILES_OF_ALL_PICTURES = 16_384
MAX_SUBBANDS = 64
MAX_TURNS = 256
MAX_PANELS = 64
MAX_PATH_POINTS = 256
MAX_OBSTACLES = 256
MAX_WALLS = 4_096  # the outline's edges and the partitions
MAX_OPENINGS = 1_024
MAX_BOUNCES = 3
MAX_BITRATES = 64
MAX_LOOKAHEAD_MS = 5_000
MARGINS_DEG = (-30.0, 180.0)  # the narrowest and the widest, round a predicted view
MAX_SLOTS = 1_000_000
MAX_CHANNEL_ENTRIES = 2**27  # of the two hops by way of the panels, which then take 1 GB


def channel_excess(subbands: int, users: int, antennas: int, elements: int) -> str:
    """Words for channels that are too large together, though each count is within its limit. Empty if they fit."""
    entries = subbands * (users + antennas) * elements
    if entries <= MAX_CHANNEL_ENTRIES:
        return ""
    return f"sub-bands × (users + antennas) × elements is {entries:,}, and the limit is {MAX_CHANNEL_ENTRIES:,}"
