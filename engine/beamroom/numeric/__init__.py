"""Compilation, and the array operations that run alike under numba, NumPy and torch."""
