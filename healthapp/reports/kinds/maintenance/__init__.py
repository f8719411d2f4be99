"""The maintenance report."""
