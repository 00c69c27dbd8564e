"""A build: its state, its transitions, its branch and its finish."""
