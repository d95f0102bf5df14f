"""Training the `learned` predictor of gaze."""
