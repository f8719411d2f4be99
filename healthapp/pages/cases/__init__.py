"""Past failures: cases, their catalogue, identification, and search by words."""
