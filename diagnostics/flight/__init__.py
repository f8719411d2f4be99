"""What one flight shows by itself."""
