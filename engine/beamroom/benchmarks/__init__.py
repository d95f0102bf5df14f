"""What `beamroom bench` measures. Each function returns rows of figures."""
