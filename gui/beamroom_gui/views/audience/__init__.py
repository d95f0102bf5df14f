"""The Dataset tab: assigning the viewers of head traces, and seeing where they look."""
