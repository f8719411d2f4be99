"""Models and their trained versions."""
