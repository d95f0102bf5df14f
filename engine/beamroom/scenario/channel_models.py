"""The channel models that a scenario can name. To add one, write a `RoomModel` in channels/, and list it here."""

from typing import NamedTuple

DEFAULT_TURNS = 64
DEFAULT_SUBBANDS = 8


class Listing(NamedTuple):
    """What a scenario must know of a model before the model is loaded."""

    model_class: str  # as MODULE:CLASS
    has_noise_figure: bool = True
    is_to_scale: bool = True  # panels have their true size and gain, so they must fit, and can be planned with
    has_delays: bool = False  # without them the channel is flat, and so has one sub-band


CHANNEL_MODELS = {
    "physical": Listing("beamroom.channels.physical.model:PhysicalModel", has_delays=True),
    "paper": Listing("beamroom.channels.paper:PaperModel", has_noise_figure=False, is_to_scale=False),
}
