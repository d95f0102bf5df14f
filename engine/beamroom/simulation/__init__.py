"""A scenario and a slot number become a solved frame: one at a time, in batches, or in the background."""
