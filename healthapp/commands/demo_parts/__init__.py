"""The parts of the demo. The command `demo` calls the `build(manager)` of each in turn."""
