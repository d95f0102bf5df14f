"""The 3D room."""
