"""Phases 00 to 04, whose progress lives with the item."""
