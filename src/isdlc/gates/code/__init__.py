"""The checks of tests and code."""
