"""The source paper's optimisers."""
