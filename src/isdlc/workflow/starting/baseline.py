"""What is true of the code before a build changes it."""

import time

from msgspec.structs import replace

from isdlc.gates.record import Checkpoints
from isdlc.gates.runs.ledger import RESULTS, Ledger, Role
from isdlc.gates.runs.results import EVERYTHING, Run, file_of
from isdlc.gates.trees.tree import Trees
from isdlc.gates.work import Work
from isdlc.project.by_products import is_by_product
from isdlc.project.config import Config
from isdlc.project.errors import Refusal
from isdlc.project.layout import CONFIG, Project, is_own_document, is_set_up
from isdlc.project.locks import locked
from isdlc.project.set_up import is_installed, set_up_digests
from isdlc.project.stamps import content_digest
from isdlc.project.text import counted, some
from isdlc.project.uncommitted import ignored, uncommitted
from isdlc.workflow.advancing.detached import CAN_DETACH, run_detached

_FRESH_SECONDS = 3600  # long enough to pick up a baseline whose command was cut off


def record_baseline(project: Project, settings: Config) -> tuple[Checkpoints, list[str]]:
    """Run the suite and the checks on the untouched tree. Returns the checkpoints, and notes for the user."""
    for result in (project.cache() / RESULTS).glob("*"):
        if result.stat().st_mtime < time.time() - _FRESH_SECONDS:
            result.unlink(missing_ok=True)
    untracked = _untracked(project)
    if CAN_DETACH:
        run_detached(project, "baseline")
    work = measure_baseline(project, settings)
    run, base = work.baseline, work.tree
    if cause := _why_no_baseline(run):
        work.ledger.forget(base)
        fix = f"The tests must run before a build. Mend them, or tests.command in {CONFIG}."
        raise Refusal("ERR-BUILD-004", cause, fix)
    notes = []
    if failing := [test for test in run.failures if test not in run.blind]:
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
    if run.fault or EVERYTHING in run.unloaded:
        return run.fault.message if run.fault else run.unloaded[EVERYTHING]
    # Tolerating these would leave most of the code unguarded. It is usually the wrong runner, or a missing install.
    if len(run.unloaded) > max(1, len({file_of(test) for test in run.tests})):
        first, reason = next(iter(run.unloaded.items()))
        return f"Most test files do not load: {len(run.unloaded)} of them, such as {first}: {reason}"
    return None


def measure_baseline(project: Project, settings: Config, role: Role = "") -> Work:
    with locked(project, "tests", wait=None):
        tree = Trees(project.root).of_commit("HEAD")
        ledger = Ledger(project.cache() / RESULTS, role=role)
        work = Work(project, settings, Checkpoints.at(tree), ledger, tree, is_checked_out=True)
        if not work.baseline.fault:
            for command in settings.checks.commands:
                work.check(command, work.tree)
    return work


def _untracked(project: Project) -> list[str]:
    """The user's own files, and any that a test run wrote."""
    paths = (path for path in uncommitted(project.root).untracked if not is_own_document(path))
    return [path for path in paths if not (is_by_product(path) or is_installed(project.root, path))]
