"""Add, analyze, build: an idea becomes reviewed, tested code, and the engine sees each step."""
