"""Files as people have them, read into samples or rows."""
