"""What each kind of report says, whatever the file format.

A kind's `report` module has `facts(scope)` and `sections(scope)`. Its first block is a verdict.
"""
