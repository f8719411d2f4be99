"""AeroVitals beside its peers."""
