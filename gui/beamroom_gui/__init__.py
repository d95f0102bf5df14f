"""The Beamroom window."""
