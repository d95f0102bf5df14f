"""Round trips to a digital twin, helped by a RIS and steered by a prompt-guided decision transformer."""
