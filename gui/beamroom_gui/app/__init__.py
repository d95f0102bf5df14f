"""Starting up, and the main window that puts the parts together."""
