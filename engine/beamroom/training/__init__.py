"""Deep-GRAIL and RavNet: the decision process, the networks, their training, and the trained policies."""
