"""Experiments over many slots: comparisons, sweeps, their statistics, and the paper's figures."""
