"""Three companion systems, each from a paper of its own."""
