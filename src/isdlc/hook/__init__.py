"""The Claude Code front. Hooks guide and fail open; gates decide."""
