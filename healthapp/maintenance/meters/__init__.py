"""Hour and cycle meters: their readings, and the use between and since them."""
