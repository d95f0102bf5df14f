"""What an experiment's folder records of what was asked."""

from typing import Any, NotRequired, TypedDict


class VariantDescription(TypedDict):
    name: str
    changes: dict[str, Any]  # by dotted scenario key or solver setting


class Description(TypedDict):
    """The contents of experiment.json. It names the user's files, but not their folders."""

    key: str | None  # the swept one, or None in a comparison
    values: list[Any]  # of that key
    variants: list[VariantDescription]
    replicates: int
    slots: int  # of a replicate
    target_mbps: float
    settings: dict[str, str]  # those that the variants share
    channel_model: str
    audience: str
    scenario: dict[str, Any]  # as its TOML file would have it
    origin: NotRequired[str | None]  # a digest of the scenario's file and the changes to it; older folders lack it
    standards: NotRequired[dict[str, Any]]  # the contents of the user's own radio files, by their names
    notes: list[str]
    runs: list[list[str]]  # for each value, and within it each variant: the keys of its replicates
    version: NotRequired[int]  # of the folder's format, once it is stored
