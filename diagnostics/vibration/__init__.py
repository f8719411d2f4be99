"""Vibration captures: envelope analysis, empirical modes and features."""
