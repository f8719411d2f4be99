"""Faults that show as a shape within one flight, inside every limit."""
