"""Solving under a radio standard, for every solver. docs/radios.md has the method."""
