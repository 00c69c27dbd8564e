"""The project's root, settings and files, and git and processes."""
