"""What is true of the code before a build changes it."""

import time

from msgspec.structs import replace

from isdlc.gates.record import Checkpoints
from isdlc.project.config import Config
from isdlc.project.errors import Refusal
from isdlc.project.layout import CONFIG, RUNS, Project, is_own_document, is_set_up
from isdlc.project.locks import locked
from isdlc.project.set_up import is_installed, set_up_digests
from isdlc.project.stamps import content_digest
from isdlc.project.text import counted, some
from isdlc.project.trees import Trees
from isdlc.project.uncommitted import ignored, uncommitted
from isdlc.proof.executor import Checkout, LocalExecutor, Storage
from isdlc.proof.failures import innermost
from isdlc.proof.model import Policy
from isdlc.runners.files import is_by_product
from isdlc.runners.results import EVERYTHING, Run

_FRESH_SECONDS = 3600  # long enough to pick up a baseline whose command was cut off


def record_baseline(project: Project, settings: Config) -> tuple[Checkpoints, list[str]]:
    """Run the suite and the checks on the untouched tree. Returns the checkpoints, and notes for the user."""
    for result in (project.root / RUNS).glob("*.json"):
        if result.stat().st_mtime < time.time() - _FRESH_SECONDS:
            result.unlink(missing_ok=True)
    untracked = _untracked(project)
    base = Trees(project.root).of_commit("HEAD")
    with locked(project, "tests", wait=None):
        storage = Storage(project.root / RUNS, detached=True)
        executor = LocalExecutor(project, Policy.of(settings), Checkout(base, local_code=untracked), storage)
        run = executor.run(base)
        cause = _why_no_baseline(run)
        if not cause:
            executor.adopt(run)  # even if it has rewritten tracked files
            for command in settings.checks.commands:
                executor.run_command(command, base)
    if cause:
        executor.forget(base)
        fix = f"The tests must run before a build. Mend them, or tests.command in {CONFIG}."
        raise Refusal("ERR-BUILD-004", cause, fix)
    notes = []
    if failing := [*map(str, innermost(run.failures)), *run.load_errors]:
        notes.append(f"{counted(len(failing), 'test')} failing already, and tolerated: {some(failing, 5)}.")
    if untracked:
        notes.append(f"Untracked, and left out of the commit: {some(untracked, 5)}.")
    now, root = uncommitted(project.root), project.root
    if any(map(is_set_up, now.paths)):
        notes.append("The set-up has uncommitted changes, and no build commits it. Commit it on the base branch.")
    rewritten = [path for path in now.changed if not is_own_document(path) and not is_installed(root, path)]
    if rewritten:
        notes.append(f"The tests rewrite {some(rewritten, 5)}, so from now on they run in a copy.")
    checkpoints = replace(
        Checkpoints.at(base, _untracked(project)),
        seconds=run.seconds,
        ignored=ignored(root),
        rewritten={path: content_digest(root / path) for path in rewritten},
        set_up=set_up_digests(root),
    )
    return checkpoints, notes


def _why_no_baseline(run: Run) -> str | None:
    if run.fault:
        return run.fault.message
    if EVERYTHING in run.load_errors:
        return run.load_errors[EVERYTHING]
    # Tolerating these would leave most of the code unguarded. It is usually the wrong runner, or a missing install.
    if len(run.load_errors) > max(1, len({test.file for test in run.results})):
        first, reason = next(iter(run.load_errors.items()))
        return f"Most test files do not load: {len(run.load_errors)} of them, such as {first}: {reason}"
    if failing := next((run.failures[test] for test in run.exit_code_only if test in run.failures), None):
        return (
            f"{failing.test} writes no report and fails already, so a new failure could not be seen: {failing.message}"
        )
    return None


def _untracked(project: Project) -> list[str]:
    """The user's own files, and any that a test run wrote."""
    paths = (path for path in uncommitted(project.root).untracked if not is_own_document(path))
    return [path for path in paths if not (is_by_product(path) or is_installed(project.root, path))]
