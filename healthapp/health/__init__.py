"""Findings, alerts and status."""
