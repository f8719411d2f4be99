"""Vibration captures: a recording and an observation each, for one bearing."""
