"""What each kind of report says. A kind has `sections(scope)`, and knows no file format."""
