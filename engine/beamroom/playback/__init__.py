"""A scene played over time: the background engine, and what has been solved so far."""
