"""Built-in scenarios and icons."""
