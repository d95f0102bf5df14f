"""Floor plans from drawings."""
