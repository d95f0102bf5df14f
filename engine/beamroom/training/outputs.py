"""The files of a training: the model, and beside it a checkpoint and a card."""

from pathlib import Path

from beamroom.common.errors import InputError
from beamroom.common.files import replacing
from beamroom.common.outputs import Kind, WouldReplace, claim, ends_of
from beamroom.solvers.policies.recipe import checkpoint_path

CARD_HEADING = "## Held-out figures"


def card_path(model: Path) -> Path:
    return model.with_suffix(".md")


def check_suffix(model: Path) -> None:
    if model.suffix.lower() != ".safetensors":
        raise InputError(f"{model}: a model's name should end in .safetensors")


def claim_outputs(model: Path, force: bool = False) -> None:
    """Refuse to replace a model or its card, unless a checkpoint beside them shows that they are this training's."""
    check_suffix(model)
    resuming = checkpoint_path(model).exists()

    def is_card(path: Path) -> bool:
        if not resuming:
            return False
        has_title = path.read_bytes().startswith(f"# {model.stem}".encode())
        return has_title and CARD_HEADING.encode() in ends_of(path)

    try:
        claim(model, Kind("the model of this training", lambda _: resuming), force=force)
    except WouldReplace:
        raise WouldReplace(model, "it exists, and has no checkpoint to resume from") from None
    claim(card_path(model), Kind("the card of this training", is_card), force=force)


def save_card(model: Path, text: str) -> None:
    with replacing(card_path(model)) as scratch:
        scratch.write_text(text, "utf-8")
