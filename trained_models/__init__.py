"""Trained policies. Each is a safetensors file with a card beside it; none ships yet."""
