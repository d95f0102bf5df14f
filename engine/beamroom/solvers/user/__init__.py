"""Solvers that the user wrote."""
