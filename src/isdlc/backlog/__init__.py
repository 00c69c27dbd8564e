"""BACKLOG.md and the items' folders."""
