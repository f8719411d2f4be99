"""Failure cases: how alike two are, which weights tell modes apart, and search by words."""
