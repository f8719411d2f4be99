"""Frozen documents and their schedules."""
