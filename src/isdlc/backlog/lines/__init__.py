"""BACKLOG.md itself: reading its lines, editing them in place, and merging two versions."""
