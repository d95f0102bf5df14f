"""Maps, placement, comparing two designs live, the decision report, and teaching."""
