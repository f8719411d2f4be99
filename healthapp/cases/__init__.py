"""Analysed failures, and their retrieval."""
