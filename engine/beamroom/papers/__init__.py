"""The source papers' figures and companion systems. Nothing below the API depends on them."""
