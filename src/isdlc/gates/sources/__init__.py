"""What can be told about a test from its source, without running it."""
