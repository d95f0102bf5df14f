"""Files, exports and other work done for the views."""
