"""Population optimisers behind one interface: see `search.Optimiser`."""
