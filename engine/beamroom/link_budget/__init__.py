"""What limits each user, in figures and in words."""
