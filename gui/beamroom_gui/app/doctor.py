"""`beamroom doctor`."""

import platform
from importlib.metadata import version
from itertools import chain
from typing import Annotated, Any

from typer import Option

from beamroom.cli import options
from beamroom.cli.output import print_json, print_table, showing_progress
from beamroom.common import jobs
from beamroom.common.errors import InputError
from beamroom.solvers.registry import BUILT_IN
from beamroom_gui.services.display_check import NO_OPENGL, DisplayCheck

_LIBRARIES = ("numpy", "numba", "torch", "PySide6-Essentials", "vtk")


def _opengl(check: DisplayCheck) -> dict[str, Any]:
    try:
        graphics, renderer = check.require()
    except InputError as error:
        return {"graphics": None, "renderer": None, "words": str(error)}
    words = NO_OPENGL if graphics == "flat" else f"{renderer}, in {graphics}"
    return {"graphics": graphics, "renderer": renderer or None, "words": words}


def _cuda() -> dict[str, Any]:
    import torch

    if torch.cuda.is_available():
        device = torch.cuda.get_device_name()
        return {"available": True, "device": device, "words": f"{device}, with CUDA {torch.version.cuda}"}
    cause = "no GPU or driver was found" if torch.version.cuda else "this build of torch has no CUDA"
    return {"available": False, "device": None, "words": f"not available: {cause}. Everything runs on the CPU."}


def _cache(warm: bool) -> dict[str, Any]:
    from beamroom.numeric.cache_files import discard_damaged
    from beamroom.numeric.compiling import cache_folder
    from beamroom.numeric.warm_up import is_compiled, warm_up
    from beamroom.simulation.frames import compiled_parts
    from beamroom.solvers.settings import Settings
    from beamroom.video.view_area import VIEW_SHARES

    parts = {name: compiled_parts(Settings(name)) for name in BUILT_IN}
    folder = cache_folder()
    damaged = discard_damaged(folder)
    if warm:
        with showing_progress():
            warm_up(*chain.from_iterable(parts.values()), VIEW_SHARES)
    ready = {name: is_compiled(*each) for name, each in parts.items()}
    mb = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6
    cold = ", ".join(name for name, done in ready.items() if not done)
    state = f"lacks {cold}, which will compile on first use, or now with --warm" if cold else "has every solver"
    words = f"{state}; {mb:.0f} MB in {folder}"
    if damaged:
        words += f"; damaged files discarded: {damaged}"
    return {"folder": str(folder), "mb": mb, "ready": ready, "damaged": damaged, "words": words}


def doctor(
    warm: Annotated[bool, Option("--warm", help="Compile every solver now, so that no later start waits.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Report on OpenGL, CUDA and the cache of compiled solvers."""
    with DisplayCheck() as check:
        cuda = _cuda()
        opengl = _opengl(check)
    cache = _cache(warm)
    versions = {name: version(name) for name in ("beamroom", *_LIBRARIES)}
    system = (
        f"{platform.system()} on {platform.machine()}, {jobs.usable_cores()} cores, Python {platform.python_version()}"
    )
    if as_json:
        print_json({"system": system, "versions": versions, "opengl": opengl, "cuda": cuda, "cache": cache})
    else:
        listed = ", ".join(f"{name} {number}" for name, number in versions.items())
        rows = {"System": system, "Versions": listed, "OpenGL": opengl["words"], "CUDA": cuda["words"]}
        print_table([*rows.items(), ("Cache", cache["words"])])
