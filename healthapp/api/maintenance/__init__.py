"""Work done, what is due, and alert mail."""
