"""Choosing tiles from the gaze that was known some time before they are seen."""
