"""Sending files, following their import, and answering its questions."""
