"""How a build moves through its gates."""
