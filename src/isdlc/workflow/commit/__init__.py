"""What a build commits, and how: the work and nothing else, exactly as it was tested and reviewed."""
