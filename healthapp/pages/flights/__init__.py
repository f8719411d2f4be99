"""Flights, ground runs and tables."""
