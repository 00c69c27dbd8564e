"""Readers of test runners' reports. Each adds what one file holds to a report, with paths from `root`."""
