"""Versions of the code, as git trees that can be compared, mixed and written out."""
