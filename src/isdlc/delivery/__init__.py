"""Many builds, and where they go: worktrees, merging, pull requests and claims."""
