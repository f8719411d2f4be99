"""One module for each kind of model, found by name. Each sets `KIND`."""
