"""The frame that every endpoint is built on."""
