"""Drawing and moving walls in the top view."""
