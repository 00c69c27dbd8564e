"""What a build leaves behind, and how that is checked again."""
