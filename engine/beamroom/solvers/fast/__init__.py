"""The `fast` solver."""
