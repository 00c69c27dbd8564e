"""`pr`: a finished item's branch, pushed and proposed with its report."""

from typing import NamedTuple

from isdlc.delivery import stored
from isdlc.delivery.finished import require_finished, slug_of
from isdlc.delivery.verify import built_between
from isdlc.project import git
from isdlc.project.config import load_config
from isdlc.project.errors import Refusal
from isdlc.project.layout import Project
from isdlc.project.secrets import Redactor
from isdlc.project.text import counted
from isdlc.trackers.github import GitHubIssues
from isdlc.trackers.repository import owner_of_remote
from isdlc.workflow.branches.finished import Finished, evidence_at
from isdlc.workflow.branches.upstream import fork_point
from isdlc.workflow.commit.messages import Topic, compose, template_for
from isdlc.workflow.evidence.report import render_report


class Proposed(NamedTuple):
    url: str
    notes: list[str]


def open_pull_request(project: Project, query: str) -> Proposed:
    build = require_finished(project, slug_of(project, query))
    evidence = build.evidence
    start = fork_point(project, evidence.base_branch, build.tip) or evidence.base_commit
    _require_fit_to_publish(project, build, start)
    github = GitHubIssues(project, load_config(project).github, patience=90)
    github.require_repository()
    remote = _push_remote(project, evidence.branch)
    notes = _unpushed_base(project, evidence.base_branch, start)
    project.tell("pushing")
    refspec = f"refs/heads/{evidence.branch}:refs/heads/{evidence.branch}"
    git.git(project.root, "push", "--quiet", "--no-follow-tags", "--", remote, refspec)
    topic = Topic(evidence.type, evidence.id, evidence.item, evidence.title)
    # A squash makes this title the commit's subject.
    title = compose(project, template_for(project, build.tip), topic, []).partition("\n")[0]
    body = Redactor(project.root)(render_report(evidence))
    url = github.pull_request(owner_of_remote(project, remote), evidence.branch, evidence.base_branch, title, body)
    return Proposed(url, notes)


def _require_fit_to_publish(project: Project, build: Finished, start: str) -> None:
    evidence = build.evidence
    base = git.commit_of(project.root, f"refs/heads/{evidence.base_branch}") or start
    below = (evidence_at(project, slug, build.tip) for slug in built_between(project, start, build.tip))
    blockers = [
        *stored.check_private(project, [*filter(None, below), evidence], start, build.tip),
        *stored.check_report(evidence, build.report(project)),
        *stored.check_late_rules(project, evidence, base, start, build.tip),
    ]
    if blockers:
        raise Refusal("ERR-MERGE-002", f"{blockers[0].message} Nothing was pushed.", blockers[0].fix)


def _push_remote(project: Project, branch: str) -> str:
    for setting in (f"branch.{branch}.pushRemote", "remote.pushDefault"):
        if remote := git.ask(project.root, "config", "--get", setting):
            return remote
    return "origin"


def _unpushed_base(project: Project, base: str, start: str) -> list[str]:
    copies = git.remote_copies(project.root, base)
    count = int(git.git(project.root, "rev-list", "--count", start, "--not", *copies)) if copies else 0
    return [f"It also carries {counted(count, 'commit')} of your {base} that no remote had."] if count else []
