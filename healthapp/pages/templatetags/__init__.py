"""Template tags that belong to one topic."""
