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
from isdlc.proof.executor import Checkout, LocalExecutor
from isdlc.proof.failures import innermost
from isdlc.proof.job import CAN_DETACH
from isdlc.proof.known import Known
from isdlc.proof.model import Policy
from isdlc.proof.storage import Storage
from isdlc.runners.files import is_by_product
from isdlc.runners.results import EVERYTHING, Run
from isdlc.workflow.build import Build

_PATIENCE = 2.0  # seconds, within which a suite that cannot run at all has usually said so
_FRESH_SECONDS = 3600  # long enough to pick up a baseline whose command was cut off


def record_baseline(project: Project, settings: Config) -> tuple[Checkpoints, list[str]]:
    """Begin the suite, and run the checks, on the untouched tree. Returns the checkpoints, and notes for the user."""
    root = project.root
    for result in (root / RUNS).glob("*.json"):
        if result.stat().st_mtime < time.time() - _FRESH_SECONDS:
            result.unlink(missing_ok=True)
    untracked, base = _untracked(project), Trees(root).of_commit("HEAD")
    with locked(project, "tests", wait=None):
        executor = _executor(project, settings, Checkout(base, local_code=untracked))
        if not executor.has_run(base) and (known := Known(root, Policy.of(settings), untracked).recall(base)):
            executor.adopt(known)
        # A slow suite goes on in a copy while the worker reads and writes.
        can_go_on = CAN_DETACH and executor.can_share and not executor.has_run(base)
        run = None if can_go_on and not executor.start(base, _PATIENCE) else _baseline(executor, base)
        for command in settings.checks.commands if run else ():
            executor.run_command(command, base)
    now = uncommitted(root)
    rewritten = [path for path in now.changed if not is_own_document(path) and not is_installed(root, path)]
    marks = replace(
        Checkpoints.at(base, _untracked(project)),
        ignored=ignored(root),
        rewritten={path: content_digest(root / path) for path in rewritten},
        set_up=set_up_digests(root),
        awaits_baseline=True,
    )
    marks = _knowing(marks, run) if run else marks
    notes = []
    if run and (failing := [*map(str, innermost(run.failures)), *run.load_errors]):
        notes.append(f"{counted(len(failing), 'test')} failing already, and tolerated: {some(failing, 5)}.")
    if untracked:
        notes.append(f"Untracked, and left out of the commit: {some(untracked, 5)}.")
    if any(map(is_set_up, now.paths)):
        notes.append("The set-up has uncommitted changes, and no build commits it. Commit it on the base branch.")
    if marks.rewritten:
        notes.append(f"The tests rewrite {some(marks.rewritten, 5)}, so from now on they run in a copy.")
    return marks, notes


def with_baseline(project: Project, build: Build) -> Build:
    """The build, once its baseline has ended, if its gate runs tests."""
    marks = build.checkpoints
    if not marks.awaits_baseline or all(phase.writes == "documents" for phase in build.phases[: build.position + 1]):
        return build
    with locked(project, "tests", wait=None):
        project.tell("waiting for the tests on the base")
        run = _baseline(_executor(project, build.settings, Checkout(local_code=marks.left_alone)), marks.start)
    return replace(build, checkpoints=_knowing(marks, run))


def _executor(project: Project, settings: Config, checkout: Checkout) -> LocalExecutor:
    return LocalExecutor(project, Policy.of(settings), checkout, Storage(project.root / RUNS, detached=True))


def _baseline(executor: LocalExecutor, tree: str) -> Run:
    run = executor.run(tree)
    if cause := _why_no_baseline(run):
        executor.forget(tree)
        fix = f"The tests must run before a build. Mend them, or tests.command in {CONFIG}."
        if not executor.checkout.tree:
            fix += " If they cannot run in a copy, set tests.parallel = false. Then cancel, and build again."
        raise Refusal("ERR-BUILD-004", cause, fix)
    if run.disturbed:
        executor.adopt(run)  # it has only rewritten tracked files
    return run


def _knowing(marks: Checkpoints, baseline: Run) -> Checkpoints:
    """What the tests write is no part of the work."""
    return replace(
        marks,
        seconds=baseline.seconds,
        left_alone=list(dict.fromkeys([*marks.left_alone, *baseline.written.untracked])),
        ignored=[*marks.ignored, *baseline.written.ignored],
        rewritten=marks.rewritten | baseline.written.rewritten,
        awaits_baseline=False,
    )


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
