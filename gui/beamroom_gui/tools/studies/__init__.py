"""A workspace for each companion study, in a window of its own."""
