"""Floor maps, placement, comparing two designs live, and teaching."""
