"""The board: a read-only page on the same engine."""
