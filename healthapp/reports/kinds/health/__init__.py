"""The health report of an aircraft, a component or the fleet."""
