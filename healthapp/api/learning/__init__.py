"""Endpoints for models, their versions and their verdicts."""
