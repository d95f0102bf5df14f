"""From a drawing of a floor plan to a scenario. docs/plans.md lists the steps, and `conversion` takes them in turn."""

from pathlib import Path


def is_cad_drawing(path: str | Path) -> bool:
    """Whether a file is for the importer, which tells the owner of a DWG how to convert it."""
    return Path(path).suffix.lower() in (".dxf", ".dwg")
