"""A merge that is made and tested away from every checkout."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from isdlc.backlog.lines.merging import merge_backlogs
from isdlc.gates.blocker import Blocker, write_overflow
from isdlc.project import git
from isdlc.project.config import Config
from isdlc.project.errors import Refusal
from isdlc.project.files import write_atomic
from isdlc.project.layout import BACKLOG, Project
from isdlc.project.text import some
from isdlc.project.trees import Trees
from isdlc.project.worktrees import prefix_of
from isdlc.proof.executor import prove_in_copies
from isdlc.proof.failures import innermost
from isdlc.proof.known import Known
from isdlc.proof.model import Change, Claim, Policy
from isdlc.workflow.branches.finished import Finished
from isdlc.workflow.commit.messages import PLAIN, Topic, compose, template_for
from isdlc.workflow.evidence.record import Evidence

_SPARSE = "--config=core.sparseCheckout=true"
_NO_HOOKS = "--config=core.hooksPath=.git/no-hooks"
AS_IT_WAS = "Nothing was changed."
_CLASH = "It does not fail on the base. Look at how the two meet, and at what the branch's tests had that git does not."


def way_past_a_clash(evidence: Evidence) -> str:
    return f"merge {evidence.base_branch} into {evidence.branch} with git; there, {evidence.how_to_prove_again}"


def merge_commit(project: Project, build: Finished, old: str) -> str:
    """Made in the user's repository, so that it is signed as their commits are."""
    evidence = build.evidence
    template = template_for(project, build.tip)
    topic = Topic("chore", evidence.id, evidence.item, f"Merge {evidence.title}")
    if template == PLAIN:
        template, topic = "Merge {id}: {title}", topic._replace(title=evidence.title)
    message = compose(project, template, topic, []) + "\n"
    signing = ["-S"] if git.ask(project.root, "config", "--bool", "commit.gpgsign") == "true" else []
    tree = _merged_tree(project, build, old)
    return git.git(project.root, "commit-tree", *signing, "-p", old, "-p", build.tip, tree, stdin=message)


def _merged_tree(project: Project, build: Finished, old: str) -> str:
    """Made in a throwaway clone that shares the objects, so that a conflict or a kill leaves nothing behind."""
    evidence, prefix = build.evidence, prefix_of(project.root)
    shared = git.git(project.root, "rev-parse", "--path-format=absolute", "--git-common-dir")
    name, address = git.committer(project.root)
    with tempfile.TemporaryDirectory(prefix="isdlc-merge-", ignore_cleanup_errors=True) as folder:
        trial = Path(folder)
        git.git(trial, "clone", "--quiet", "--shared", "--no-checkout", "--template=", _SPARSE, _NO_HOOKS, shared, ".")
        # Sparse, since git merges without the files, and writing them out would take most of the time.
        write_atomic(trial / ".git/info/sparse-checkout", f"{BACKLOG}\n.gitattributes\n")
        git.git(trial, "checkout", "--quiet", "--detach", old)
        identity = ("-c", f"user.name={name}", "-c", f"user.email={address}")
        git.ask(trial, *identity, "merge", "--no-ff", "--no-commit", "--no-verify-signatures", build.tip)
        conflicts = set(git.split(git.git(trial, "diff", "-z", "--name-only", "--diff-filter=U")))
        if (backlog := prefix + BACKLOG) in conflicts:
            merged = merge_backlogs(*(git.stored_text(trial, f":{stage}:{backlog}") or "" for stage in (1, 2, 3)))
            if merged is not None:
                write_atomic(trial / backlog, merged)
                git.git(trial, "add", "--", backlog)
                conflicts.remove(backlog)
        if conflicts:
            message = (
                f"{evidence.branch} conflicts with {evidence.base_branch} in {some(sorted(conflicts))}. {AS_IT_WAS}"
            )
            raise Refusal("ERR-MERGE-004", message, f"First, {way_past_a_clash(evidence)}.")
        git.git(trial, "rev-parse", "--verify", "MERGE_HEAD")
        git.git(trial, *identity, "commit", "--quiet", "--no-gpg-sign", "--message=Trial")
        git.git(
            project.root,
            "fetch",
            "--quiet",
            "--no-tags",
            "--no-write-fetch-head",
            "--no-recurse-submodules",
            folder,
            "HEAD",
        )
        return git.git(trial, "rev-parse", "HEAD^{tree}")


class Trial(NamedTuple):
    blockers: list[Blocker]
    tolerated: list[str]  # the tests that fail on the base too


def try_merged(project: Project, settings: Config, old: str, new: str, evidence: Evidence) -> Trial:
    trees, policy = Trees(project.root), Policy.of(settings)
    change = Change(trees, trees.of_commit(old), trees.of_commit(new))
    # If the base has not moved, this is the very tree that the build tested, and verifying the build judges that run.
    if change.head == evidence.tree and (run := Known(project.root, policy).recall(change.head)):
        return Trial([], sorted([*map(str, innermost(run.failures)), *run.load_errors]))
    proof = prove_in_copies(project, change, Claim("merge"), policy)
    blockers = [
        Blocker(finding.code, finding.message, _CLASH if finding.code == "test-failing" else finding.fix)
        for finding in proof.findings
    ]
    write_overflow(project, blockers)
    return Trial(blockers, proof.tolerated)
