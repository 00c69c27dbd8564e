"""Running a suite, and keeping what it showed."""
