"""Finished builds on their branches: which branch holds an item's evidence, and whether its base has it yet."""

from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from isdlc.project import git, records
from isdlc.project.layout import EVIDENCE, ITEMS, REPORT, Project
from isdlc.workflow.evidence.record import Evidence


class Finished(NamedTuple):
    evidence: Evidence  # naming the branch and the base as they are today
    tip: str

    def report(self, project: Project) -> str:
        return git.stored_text(project.root, f"{self.tip}:./{ITEMS}/{self.evidence.item}/{REPORT}") or ""


def evidence_at(project: Project, slug: str, commit: str) -> Evidence | None:
    with suppress(*records.MALFORMED):
        text = git.stored_text(project.root, f"{commit}:./{ITEMS}/{slug}/{EVIDENCE}") or ""
        return records.decode(text.removeprefix("\ufeff"), Evidence)
    return None


def finished_builds(project: Project) -> dict[str, Finished]:
    """By item, those whose branch is not yet in its base."""
    tips = _branch_tips(project)
    with_items = _holding(project, tips, ITEMS)
    slugs = dict.fromkeys(slug for tip in set(with_items.values()) for slug in _last_built(project, tip))
    found = {slug: unmerged_build(project, slug) for slug in sorted(slugs)}
    return {slug: build for slug, build in found.items() if build}


def unmerged_build(project: Project, slug: str) -> Finished | None:
    build = finished_build(project, slug)
    return build if build and not merged_into(project, build) else None


def finished_build(project: Project, slug: str) -> Finished | None:
    """The item's newest build on a branch of its own, merged or not."""
    tips = _branch_tips(project)
    holders = _holding(project, tips, f"{ITEMS}/{slug}/{EVIDENCE}")
    by_tip = {tip: evidence_at(project, slug, tip) for tip in set(holders.values())}
    builds = []
    for branch, tip in holders.items():
        evidence = by_tip[tip]
        if not (evidence and evidence.item == slug and evidence.has_own_branch):
            continue
        base = _base_today(project, evidence, tips)
        was_renamed = evidence.branch not in holders and branch != base and slug in _last_built(project, tip)
        if branch == evidence.branch or was_renamed:
            builds.append(Finished(replace(evidence, branch=branch, base_branch=base), tip))
    current = git.current_branch(project.root) if builds[1:] else None
    return max(builds, key=lambda one: (one.evidence.finished_at, one.evidence.branch == current), default=None)


def merged_into(project: Project, build: Finished) -> str | None:
    """The base, here or on a remote, if the build has ever landed there.

    A squash or a rebase makes other commits, and a revert takes the files out again. What all of them leave is a commit
    in the base's history that brought this very evidence.
    """
    evidence, root = build.evidence, project.root
    path = f"{ITEMS}/{evidence.item}/{EVIDENCE}"
    blob = git.git(root, "rev-parse", f"{build.tip}:./{path}")
    # Nothing older than the build can hold it, which keeps this quick in a long history.
    older = [f"^{start}"] if (start := git.commit_of(root, evidence.base_commit)) else []
    for ref in (f"refs/heads/{evidence.base_branch}", *git.remote_copies(root, evidence.base_branch)):
        search = ("log", "-1", "--format=%H", "--full-history", f"--find-object={blob}", ref, *older)
        if git.ask(root, *search, "--", f":(literal){path}"):
            return ref.split("/", 2)[2]
    return None


def _base_today(project: Project, evidence: Evidence, tips: dict[str, str]) -> str:
    """A build that began on another build's branch follows that one, once it has been merged."""
    start = git.commit_of(project.root, evidence.base_commit)
    for slug in _last_built(project, start) if start else ():
        below = evidence_at(project, slug, str(start))
        if below and below.branch == evidence.base_branch and below.has_own_branch:
            if below.base_commit == evidence.base_commit:
                break
            base = _base_today(project, below, tips)
            if merged_into(project, Finished(replace(below, base_branch=base), str(start))):
                return base
    return evidence.base_branch if evidence.base_branch in tips else _new_name(project, evidence.base_branch)


def _new_name(project: Project, branch: str) -> str:
    """A branch's log goes with it when it is renamed."""
    search = ("--fixed-strings", f"--grep-reflog=renamed refs/heads/{branch} to ")
    entry = git.ask(project.root, "log", "--walk-reflogs", "--branches", "-1", "--format=%gD", *search)
    return entry.removeprefix("refs/heads/").rpartition("@{")[0] if entry else branch


def _last_built(project: Project, commit: str) -> list[str]:
    """The items whose evidence was the last to change, up to this commit."""
    if git.ask(project.root, "cat-file", "-e", f"{commit}:./{ITEMS}") is None:
        return []
    options = (
        "-z",
        "-1",
        "--format=",
        "--name-only",
        "--relative",
        "--no-show-signature",
        "--first-parent",
        "--no-merges",
    )
    last = git.git(project.root, "log", *options, commit, "--", f":(glob){ITEMS}/*/{EVIDENCE}")
    return [path.split("/")[2] for path in git.split(last)]


def _branch_tips(project: Project) -> dict[str, str]:
    listing = git.git(project.root, "for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads")
    return dict(line.split(" ") for line in listing.splitlines())


def _holding(project: Project, tips: dict[str, str], path: str) -> dict[str, str]:
    """Those of the branches that have this path."""
    questions = "".join(f"{tip}:./{path}\n" for tip in tips.values())
    answers = git.git(project.root, "cat-file", "--batch-check", stdin=questions).splitlines()
    pairs = zip(tips.items(), answers, strict=True)
    return {branch: tip for (branch, tip), answer in pairs if not answer.endswith(" missing")}
