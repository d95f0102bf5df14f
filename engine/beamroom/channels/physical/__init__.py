"""The physical channel model: paths, reflections and blockage."""
