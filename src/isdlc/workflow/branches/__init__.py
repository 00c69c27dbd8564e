"""The git branches of builds: where one starts, what it is called, and whether it has been merged."""
