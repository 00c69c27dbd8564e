"""Test runners. Each is one module here and one entry in `table.py`."""
