"""Sharing the window among turns: the parts that `fast` and the lifted solvers use. docs/solver.md has the mathematics."""
