"""What one user sees in their headset. The window, the command and Python all draw it from here."""
