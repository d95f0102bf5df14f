"""Solvers of the slot problem."""
