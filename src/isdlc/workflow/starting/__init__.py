"""How a build begins."""
