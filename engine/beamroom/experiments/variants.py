"""Variants of a scene: what each changes, and their combinations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import product
from typing import Any

from beamroom.common.errors import InputError
from beamroom.experiments.sharing import short_names
from beamroom.io.sources import open_scene
from beamroom.scenario import edited, load_scenario
from beamroom.scenario.moving import edited_with_counts
from beamroom.scenario.predictors import file_of, in_full
from beamroom.simulation.scene import Scene
from beamroom.solvers.settings import Settings

AS_IT_IS = "as it is"
_SETTING_KEYS = tuple(each.name for each in fields(Settings))
_PHASE_NAMES = {"optimised": "optimised IRS", "random": "random phases", "off": "no IRS"}


@dataclass(frozen=True)
class Variant:
    """Named changes: dotted scenario keys, solver settings such as `scheme`, or `scenario` for another file."""

    name: str
    changes: Mapping[str, Any] = field(default_factory=dict)


def with_changes(scene: Scene, settings: Settings, changes: Mapping[str, Any]) -> tuple[Scene, Settings]:
    """The scene and the settings, once a variant's changes are made."""
    settings = replace(settings, **{key: value for key, value in changes.items() if key in _SETTING_KEYS})
    scenario = scene.scenario
    keys = {key: value for key, value in changes.items() if key not in _SETTING_KEYS}
    if "scenario" in keys:  # another room, for the same audience and draws
        shared = {f"audience.{key}": value for key, value in scenario.audience.trace_keys.items()}
        scenario = edited(load_scenario(keys.pop("scenario")), shared | {"seed": scenario.seed})
    scenario = edited_with_counts(scenario, keys)
    if file_of(scenario.video.predictor):
        scenario = edited(scenario, {"video.predictor": in_full(scenario.video.predictor)})
    if scenario.audience.trace_keys == scene.scenario.audience.trace_keys:
        return Scene(scenario, scene.recording), settings.resolved()
    return open_scene(scenario), settings.resolved()


def _choice_name(setting: str, choice: Any) -> str:
    settings = Settings(**{setting: choice})  # which refuses a bad choice
    if setting == "solver":
        return settings.solver_label
    if setting == "phases":
        return _PHASE_NAMES[settings.phases]
    return choice


def _variants_of(setting: str, choices: Sequence[str]) -> list[Variant]:
    names = [_choice_name(setting, choice) for choice in choices]
    if len(set(names)) < len(names):  # the same file name in two folders
        names = short_names([str(choice) for choice in choices])
    return [Variant(name, {setting: choice}) for name, choice in zip(names, choices, strict=True)]


def _combined(parts: Sequence[Variant]) -> Variant:
    name = ", ".join(part.name for part in parts if part.name)
    changes = {key: value for part in reversed(parts) for key, value in part.changes.items()}
    return Variant(name or AS_IT_IS, changes)


def crossed(variants: Sequence[Variant], compared: Mapping[str, Sequence[str]]) -> list[Variant]:
    """Every combination of the variants and the choices, of which `compared` lists several for each setting."""
    factors = [variants] if variants else []
    for setting, choices in compared.items():
        for variant in variants:
            if setting in variant.changes:
                raise InputError(f"{setting} lists several choices, so the variant {variant.name} cannot set it too")
        factors.append(_variants_of(setting, choices))
    return [_combined(parts) for parts in product(*factors)]
