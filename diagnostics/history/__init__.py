"""What a flight or cycle shows against the ones before it."""
