"""Evidence: artifacts, test runs and the diff."""
