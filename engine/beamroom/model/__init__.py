"""One slot: the problem, its solution, and the rates and utility that score it."""
