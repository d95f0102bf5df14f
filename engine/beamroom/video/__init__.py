"""The tile grid, viewports, and the head traces that move them."""
