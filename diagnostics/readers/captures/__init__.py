"""Vibration captures, from MATLAB, NumPy, WAV and table files."""
