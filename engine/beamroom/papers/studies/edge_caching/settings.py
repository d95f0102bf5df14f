"""The cluster and the training. Descriptions say "Ours" where the paper gives no value."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from beamroom.scenario.fields import AnyCase, Count, Number, Section

BITRATES_MBPS = (1.0, 2.0, 4.0, 10.0, 20.0)
CHUNK_S = 10.0
TILE_ROWS, TILE_COLUMNS = 4, 8
TILES = TILE_ROWS * TILE_COLUMNS
Rate = Annotated[Number, Field(ge=0.1, le=10_000)]


class System(Section):
    cache_chunks: Count = Field(10, ge=1, le=1000, title="Cache of a node", description="Ours. In top-rate chunks.")
    zipf: Number = Field(0.8, ge=0, le=5, title="Popularity skew", description="Ours. Zipf's exponent; 0 is even.")
    drift_requests: Count = Field(
        500, ge=1, le=10**9, title="Ranks swap every", description="Ours. Two videos swap after so many requests."
    )
    leaving: Number = Field(0.1, ge=0, le=1, title="Chance of leaving", description="Ours. After each chunk.")
    videos: Count = Field(10, ge=2, le=200, title="Videos")
    chunks: Count = Field(30, ge=1, le=200, title="Chunks of a video")
    users: Count = Field(30, ge=1, le=500, title="Users")
    nodes: Count = Field(7, ge=1, le=36, title="Nodes")
    clusters: Count = Field(1, ge=1, le=8, title="Clusters", description="Nodes share only within their cluster.")
    cache_spread: Number = Field(
        0.0, ge=0, le=0.9, title="Caches differ by", description="Ours. Up to this share, either way."
    )
    local_taste: Number = Field(
        0.0, ge=0, le=1, title="Local taste", description="Ours. The share of choices that follow a district's ranking."
    )
    link_mbps: tuple[Rate, Rate] = Field(
        (4.0, 20.0), title="Link rates", description="Ours. The medians at the first node and at the last."
    )
    backhaul_mbps: Rate = Field(40.0, title="Backhaul", description="Ours.")
    transcoding_divisor: Number = Field(
        200.0, ge=1, le=1e6, title="Transcoding cost ÷", description="Ours. The paper's 1 outweighs all else."
    )
    viewing: Annotated[Literal["equal", "traces"], AnyCase] = Field(
        "equal", title="Tile probabilities", description="Equal, as in the paper, or from the loaded head traces."
    )
    sharp_tiles: Count = Field(
        TILES,
        ge=1,
        le=TILES,
        title="Sharp tiles",
        description="The likeliest get the bitrate, and the rest the lowest.",
    )
    layout_seed: Count = Field(0, ge=0, lt=2**31, title="Layout seed", description="For the nodes' places and sizes.")
    held_out_streams: Count = Field(5, ge=2, le=100, title="Streams to score")
    held_out_requests: Count = Field(3000, ge=10, le=100_000, title="Requests in each")
    held_out_seed: Count = Field(0, ge=0, lt=2**31, title="Seed")

    @model_validator(mode="after")
    def _enough(self) -> Self:
        if not self.clusters <= self.nodes <= self.users:
            raise ValueError("nodes: there must be a node for each cluster, and a user for each node")
        return self


class Recipe(Section):
    seeds: Count = Field(3, ge=1, le=20)
    requests: Count = Field(60_000, ge=500, le=10**7)
    stream_requests: Count = Field(3000, ge=1000)  # then the caches are emptied, so that agents learn to fill them
    cache_variety: Number = Field(2.0, ge=1, le=10)  # each stream's caches are up to so many times larger or smaller
    hidden: tuple[Annotated[Count, Field(ge=1, le=512)], ...] = Field((64, 64), min_length=1, max_length=4)
    optimiser: Annotated[Literal["adam", "sgd"], AnyCase] = "adam"  # Adam on Huber's loss, or SGD on squared error
    learning_rate: Number = Field(1e-3, gt=0, le=1)  # it falls to zero over the second half
    discount: Number = Field(0.9, ge=0, lt=1)
    memory: Count = Field(2000, ge=1, le=100_000)  # of each node
    batch: Count = Field(32, ge=1, le=1024)
    copy_steps: Count = Field(50, ge=1)  # between copies to the target network
    round_requests: Count = Field(100, ge=1)  # between averagings
    head_trains: bool = False  # once more after averaging, as in the paper's Algorithm 1
    credit: Number = Field(0.5, ge=0, le=100)  # for each count that a placement adds to the cluster
    state: Annotated[Literal["full", "paper"], AnyCase] = "full"


WITH_TRACES: dict[str, Any] = {"viewing": "traces", "sharp_tiles": 12}  # with all 32 sharp, probabilities cancel
_PAPER_TRAINING: dict[str, Any] = {
    "requests": 20_000,
    "stream_requests": 20_000,
    "cache_variety": 1,
    "hidden": (256, 512),
    "optimiser": "sgd",
    "learning_rate": 0.01,
    "round_requests": 2000,
    "head_trains": True,
    "credit": 0,
    "state": "paper",
}
PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "paper": _PAPER_TRAINING | {"transcoding_divisor": 1},
    "paper-training": _PAPER_TRAINING,
    "region": {"nodes": 18, "users": 72, "clusters": 3, "cache_spread": 0.4, "local_taste": 0.6},
    "viewport": WITH_TRACES,
}
