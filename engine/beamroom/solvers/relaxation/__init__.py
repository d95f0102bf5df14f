"""The relaxed slot problem and the steps from it to a feasible answer, which the built-in solvers share."""

# Its compiled parts, as `numeric.warm_up` names them.
CLIMBING = "beamroom.solvers.relaxation.exercises:climbing"
ALTERNATING = "beamroom.solvers.relaxation.exercises:alternating"
FINISHING = "beamroom.solvers.relaxation.exercises:starting_and_finishing"
