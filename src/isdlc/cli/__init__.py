"""The terminal front: parse, call the engine, render."""
