"""All that is public. `beamroom` exports it, and docs/python.md describes it."""
