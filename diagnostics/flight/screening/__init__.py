"""Tells a bad probe from a bad engine, before any bound is applied."""
