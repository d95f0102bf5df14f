"""The scene's objects, their parameters, and a link budget."""
