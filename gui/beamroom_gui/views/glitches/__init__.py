"""The Glitches tab."""
