"""Windows for work that takes a while: comparisons, sweeps and training."""
