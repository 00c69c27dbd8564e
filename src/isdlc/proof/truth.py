"""Shows that a copy runs its own code. Links, installs and build output can make it run the checkout's instead."""

import re
from posixpath import dirname

from isdlc.project.kinds import stem_of, tested_name
from isdlc.project.text import some
from isdlc.proof.model import Finding, Setting
from isdlc.proof.trial import NEW_ON_OLD, OLD_ON_NEW, Trial
from isdlc.runners.results import Run, TestId

_BROKEN = ")(]['\"\n"  # which no language can read
_UNREADABLE = r"(?i)syntax|unexpected token|parse|expected .package.|unexpected closing|\)\(\]\["
_NEARBY_FILES = 3
_CANARY = "the code broken on purpose, to see that a copy runs it"


def check_copies(trial: Trial) -> Finding | None:
    """For runs that were made in copies. Returns a finding if nothing that they showed can be believed."""
    changes = trial.versions.changes_since(trial.change.base)
    changed = [path for path in trial.versions.source_changed if changes[path] != "D"]
    if not changed or not trial.head.passing:
        return None
    if stale := _check_build_output(trial, changed):
        return stale
    has_caught_a_fault = trial.strength and trial.strength.caught
    if (
        has_caught_a_fault
        or _tells_old_from_new(trial)
        or _is_noticed_nearby(trial, changed)
        or _is_noticed(trial, changed)
    ):
        return None
    everything = trial.versions.product
    is_shown = set(everything) != set(changed) and _is_noticed(trial, everything)
    if not is_shown:  # the tests may be of something other than source, such as data
        trial.run(NEW_ON_OLD, trial.versions.tests_on_base)
    if is_shown or _tells_old_from_new(trial):
        trial.note(f"No test loads the changed source: {some(changed, 5)}.")
        return None
    message = "No test fails when all the source is broken in a copy of the project, so the tests run some other code."
    return _untrue(message, "Have them import the code from the project's own folders.")


def _check_build_output(trial: Trial, changed: list[str]) -> Finding | None:
    """A test that needs a package's build output, and does not notice its source being broken, runs stale code."""
    all_output = trial.executor.build_output()
    for package in sorted({_package_of(trial, path) for path in changed} if all_output else ()):
        output = tuple(path for path in all_output if _package_of(trial, path) == package)
        inside = [path for path in changed if _package_of(trial, path) == package]
        # Other generated code, such as a file with the version in it, is needed and is not stale.
        is_compiled = any(stem_of(path) in all_output[folder] for path in inside for folder in output)
        if not output or (not is_compiled and inside == changed and _tells_old_from_new(trial)):
            continue
        if _worse_in(_canary(trial, changed), trial.head) == set(trial.head.passing):
            return None  # as when the command builds first
        noticing = _worse_in(_canary(trial, inside), trial.head)
        if noticing and not is_compiled:
            continue
        bare = trial.run("the tests without the build output", trial.change.head, None, Setting(1, True, output))
        if stale := _worse_in(bare, trial.head) - noticing:
            message = (
                f"{min(map(str, stale))} runs what was built earlier, in {some(output)}, and not {some(inside, 3)}."
            )
            return _untrue(message, "Have the test command build first, as a `pretest` script does.")
    return None


def _tells_old_from_new(trial: Trial) -> bool:
    """Whether the same test has already behaved differently on the two versions of the code."""
    versions = trial.versions
    runs = {run.tree: run for _, run in reversed(trial.runs) if not run.fault}
    pairs = [(tree, trial.change.head) for tree in (versions.tests_on_base, versions.tests_on_old_code)]
    pairs += [(trial.change.base, run.tree) for what, run in trial.runs if what == OLD_ON_NEW]
    if trial.change.base in runs and not versions.tests_changed(trial.change.base):
        pairs.append((trial.change.base, trial.change.head))
    # A run of the old code in the checkout says nothing about copies.
    made = [(runs[old], runs[new]) for old, new in pairs if old in runs and new in runs and runs[old].in_copy]
    return any((_worse_in(old, new) | _worse_in(new, old)) - trial.flaky for old, new in made)


def _worse_in(run: Run, other: Run) -> set[TestId]:
    """The tests that pass in the other run, and fail or do not load in this one."""
    return {test for test in other.passing if run.fault or test in run.failures or run.load_error_over(test)}


def _canary(trial: Trial, paths: list[str], only: list[TestId] | None = None) -> Run:
    return trial.run(_CANARY, trial.change.trees.with_texts(trial.change.head, dict.fromkeys(paths, _BROKEN)), only)


def _is_noticed_nearby(trial: Trial, paths: list[str]) -> bool:
    """By a test each of the few files that most likely load them. It may fail alone anyway, so the reason counts."""
    stems, folders = set(map(stem_of, paths)), set(map(dirname, paths))
    one_each = {test.file: test for test in trial.head.passing if test.file}
    namesakes = [file for file in one_each if tested_name(file) in stems]
    nearest = namesakes or sorted(one_each, key=lambda file: (dirname(file) not in folders, file))
    if not nearest:
        return False
    run = _canary(trial, paths, [one_each[file] for file in nearest[:_NEARBY_FILES]])
    reasons = [*run.load_errors.values(), *(result.message for result in run.failures.values())]
    reasons += [run.fault.message] if run.fault else []
    return any(re.search(_UNREADABLE, reason) for reason in reasons)


def _is_noticed(trial: Trial, paths: list[str]) -> bool:
    return bool(_worse_in(_canary(trial, paths), trial.head))


def _package_of(trial: Trial, path: str) -> str:
    folder = dirname(path.rstrip("/"))
    while folder and folder not in trial.versions.package_folders:
        folder = dirname(folder)
    return folder


def _untrue(message: str, fix: str) -> Finding:
    return Finding(code="copy-untrue", level="unknown", message=message, fix=fix)
