"""Pictures of a result that need no window, and what the window shares with them."""
