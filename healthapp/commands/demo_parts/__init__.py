"""The parts of the demo: each module has `build(manager)`, and its place in `ORDER`."""
