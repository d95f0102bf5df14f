"""The relaxed slot problem and the steps from it to a feasible answer, which the built-in solvers share."""
