"""Maintenance that was done, and what is due."""
