"""What a project is written in, what it depends on, and how it is checked."""
