"""Setting up the fleet: aircraft, components, types, parameters, bounds and templates."""
