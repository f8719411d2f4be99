"""The web application: one Django app for each stage from file to report."""
