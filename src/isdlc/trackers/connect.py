"""From a source's name to its tracker."""

from isdlc.project.config import load_config
from isdlc.project.layout import Project
from isdlc.trackers.tracker import Tracker


def connect(project: Project, source: str, patience: float = 90) -> Tracker:
    """`patience` is the longest wait, in seconds, for a rate limit to lift."""
    config = load_config(project)
    if source == "github":
        from isdlc.trackers.github import GitHubIssues

        return GitHubIssues(project, config.github, patience)
    from isdlc.trackers.jira import JiraIssues

    return JiraIssues(project, config.jira, patience)
