"""One module for each kind of file, found by name.

A recorder's module has a `TITLE`, an `ORDER` in which it is tried, and `read(request)`, which
returns None for a file that is not its own. `plain` takes whatever is left.
"""
