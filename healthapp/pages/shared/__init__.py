"""The frame that every page is built on."""
