"""Trained policies as solvers."""
