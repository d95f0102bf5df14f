"""Head traces in the window: opening them, assigning their viewers, and seeing where they look."""
