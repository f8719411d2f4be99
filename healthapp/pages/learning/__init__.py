"""Pages for defining, training, approving and reading models."""
