"""Each feature through page, API and command, on a usual input and on one ten times its size."""
