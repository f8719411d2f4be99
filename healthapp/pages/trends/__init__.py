"""A component's trends, and the reset of its baseline."""
