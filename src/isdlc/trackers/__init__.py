"""GitHub and Jira."""
