"""`pr`: a finished item's branch, pushed and proposed with its report."""

from isdlc.delivery.finished import require_finished
from isdlc.project import git
from isdlc.project.config import load_config
from isdlc.project.layout import Project
from isdlc.trackers.github import GitHubIssues


def open_pull_request(project: Project, query: str) -> str:
    """Push the item's branch, and return the address of its pull request."""
    build = require_finished(project, query)
    evidence = build.evidence
    github = GitHubIssues(project, load_config(project).github, patience=90)
    github.require_repository()
    body = build.report(project)
    project.tell("pushing")
    git.git(project.root, "push", "--quiet", "origin", f"refs/heads/{evidence.branch}")
    return github.pull_request(evidence.branch, evidence.base_branch, f"{evidence.title} ({evidence.id})", body)
