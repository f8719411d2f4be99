"""Backups: one zip of every table and stored file, which either database can load."""
