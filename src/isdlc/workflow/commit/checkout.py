"""States of the checkout in which what the tests see could not be committed."""

from collections.abc import Iterator
from pathlib import Path

from isdlc.gates.blocker import WAIVE, Blocker
from isdlc.gates.work import Work
from isdlc.project import git
from isdlc.project.quoting import shell_word
from isdlc.project.text import some
from isdlc.project.uncommitted import Uncommitted, operation_under_way, read_index, uncommitted
from isdlc.runners.files import is_by_product


def half_done(root: Path, now: Uncommitted) -> Blocker | None:
    operation = operation_under_way(root)
    if not (operation or now.conflicted):
        return None
    message = f"A git {operation or 'merge'} is half done"
    steps = [f"run `git {operation} --continue`"] if operation else []
    if now.conflicted:
        message += f", with conflicts in {some(now.conflicted)}"
        steps.insert(0, "resolve each conflict and `git add` its file")
    return Blocker(
        "merge-unfinished", f"{message}.", f"If you began it, {', then '.join(steps)}. If not, tell the user."
    )


def check_submodules(work: Work, submodules: list[str]) -> Iterator[Blocker]:
    """A commit records only a submodule's commit, so a fresh clone has neither its edits nor an unpushed commit."""
    root, changed = work.project.root, work.changes
    for path in submodules:
        if not (root / path / ".git").exists():
            continue
        inside = f"git -C {shell_word(path)}"
        if edited := _edited_in(root / path, work.checkpoints.started_at):
            message = f"The submodule {path} has uncommitted changes, which no clone would have: {some(edited)}."
            fix = (
                f"If they are part of the work, commit them there (`{inside} commit`) and have the user push that. "
                "If they are the user's, stop and tell them."
            )
            yield Blocker("submodule-uncommitted", message, fix)
        elif path in changed and not git.git(
            root / path, "for-each-ref", "--contains=HEAD", "refs/remotes", "refs/tags"
        ):
            message = f"The submodule {path} is at a commit that is on no remote, so no clone could fetch it."
            yield Blocker("submodule-unpushed", message, f"Have the user push it (`{inside} push`). {WAIVE}", path)


def _edited_in(submodule: Path, since: float) -> list[str]:
    now = uncommitted(submodule, with_items=True)
    new = [path for path in now.untracked if not is_by_product(path) and (submodule / path).lstat().st_mtime > since]
    nested = [path for path in read_index(submodule).submodules if (submodule / path / ".git").exists()]
    return [*now.changed, *new, *(f"{path}/{name}" for path in nested for name in _edited_in(submodule / path, since))]
