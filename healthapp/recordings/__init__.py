"""Uploads, and the recordings and observations that come from them."""
