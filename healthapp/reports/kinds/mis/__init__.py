"""The management report."""
