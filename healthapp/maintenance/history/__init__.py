"""Existing components and their history, from a spreadsheet."""
