"""Belief rule bases: rules that an expert writes and data refines."""
