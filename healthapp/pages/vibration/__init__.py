"""Vibration captures, their bearings, and labelling."""
