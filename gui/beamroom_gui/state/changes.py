"""Telling whether anything that some work depends on has changed."""


class Changes:
    """Remembers what each layer was last made from, so that it is made again only when that changes."""

    def __init__(self) -> None:
        self._inputs: dict[str, tuple[object, ...]] = {}

    def __call__(self, layer: str, *inputs: object) -> bool:
        """Whether `inputs` differ from those of the last call for `layer`."""
        is_new = self._inputs.get(layer) != inputs
        self._inputs[layer] = inputs
        return is_new

    def forget(self, layer: str) -> None:
        self._inputs.pop(layer, None)
