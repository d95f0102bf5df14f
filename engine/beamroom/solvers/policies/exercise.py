"""One decision epoch on a tiny slot, from which `numeric.warm_up` compiles the policies' transition."""

from importlib import import_module

from beamroom.numeric import torch_library
from beamroom.solvers.relaxation.exercises import tiny_slot
from beamroom.solvers.settings import Settings


def transition() -> None:
    torch_library.preload()
    import_module("beamroom.solvers.policies.policy")  # now, so that no two solving threads import torch at once
    from beamroom.solvers.policies.environment import Environment

    environment = Environment([tiny_slot()], Settings())
    environment.step(environment.start([0]))
