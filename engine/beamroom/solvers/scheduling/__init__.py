"""Sharing the window among turns, for `fast` and the lifted solvers. docs/solver.md has the mathematics."""

# Its compiled parts, as `numeric.warm_up` names them.
SHARING = "beamroom.solvers.scheduling.exercises:sharing"
PROPOSING = "beamroom.solvers.scheduling.exercises:proposing"
