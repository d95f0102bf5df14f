"""The frozen description of a room, its radio and its audience."""

from beamroom.scenario.building import Obstacle, Opening, Partition, Room
from beamroom.scenario.editing import ONE_TURN_ONE_BAND, edited, parse_override, validated, with_traces
from beamroom.scenario.schema import Scenario
from beamroom.scenario.sections import Audience, BaseStation, Panel, Radio, User, Video
from beamroom.scenario.toml_file import built_in_names, from_toml, load_scenario, save_scenario, to_toml

__all__ = [
    "ONE_TURN_ONE_BAND",
    "Audience",
    "BaseStation",
    "Obstacle",
    "Opening",
    "Panel",
    "Partition",
    "Radio",
    "Room",
    "Scenario",
    "User",
    "Video",
    "built_in_names",
    "edited",
    "from_toml",
    "load_scenario",
    "parse_override",
    "save_scenario",
    "to_toml",
    "validated",
    "with_traces",
]
