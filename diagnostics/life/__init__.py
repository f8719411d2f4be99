"""Remaining life, learned from histories that end in failure."""
