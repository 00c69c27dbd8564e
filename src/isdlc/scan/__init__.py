"""What the repository is."""
