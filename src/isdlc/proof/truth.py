"""Shows that a copy runs its own code. Links, installs and build output can make it run the checkout's instead."""

from collections.abc import Collection
from posixpath import dirname

from isdlc.project.kinds import is_source
from isdlc.project.text import some
from isdlc.proof.model import Finding, Setting
from isdlc.proof.trial import NEW_ON_OLD, OLD_ON_NEW, Trial
from isdlc.runners.files import beside_tests, is_among
from isdlc.runners.results import Run, TestId

_BROKEN = ")(]['\"\n"  # which no language can read
_CANARY = "the code broken on purpose, to see that a copy runs it"


def check_copies(trial: Trial) -> Finding | None:
    """For runs that were made in copies. Returns a finding if nothing that they showed can be believed."""
    changes = trial.versions.changes_since(trial.change.base)
    changed = [path for path in trial.versions.source_changed if changes[path] != "D"]
    if not changed or not any(result.outcome == "passed" for result in trial.head.tests):
        return None
    is_shown = _tells_old_from_new(trial)
    for package, output in _beside_build_output(trial, changed).items():
        inside = [path for path in changed if _package_of(trial, path) == package]
        if (is_shown and inside == changed) or _is_noticed(trial, inside):
            continue
        if _does_worse(
            trial.head, trial.run("without the build output", trial.change.head, None, Setting(1, True, output))
        ):
            message = f"The tests run what was built earlier, in {some(output)}, and not {some(inside, 3)}."
            return _untrue(message, "Have the test command build first, as a `pretest` script does.")
    if is_shown or _is_noticed(trial, changed):
        return None
    everything = [path for path in trial.change.trees.files(trial.change.head) if _is_product(trial, path)]
    is_shown = set(everything) != set(changed) and _is_noticed(trial, everything)
    if not is_shown:  # the tests may be of something other than source, such as data
        trial.run(NEW_ON_OLD, trial.versions.tests_on_base)
    if is_shown or _tells_old_from_new(trial):
        trial.note(f"No test loads the changed source: {some(changed, 5)}.")
        return None
    message = "No test fails when all the source is broken in a copy of the project, so the tests run some other code."
    return _untrue(message, "Have them import the code from the project's own folders.")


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
    return any(_does_worse(old, new, trial.flaky) or _does_worse(new, old, trial.flaky) for old, new in made)


def _does_worse(one: Run, other: Run, flaky: Collection[TestId] = ()) -> bool:
    """Whether a test that passes in one run fails, or does not load, in the other."""
    passing = (result.test for result in one.tests if result.outcome == "passed" and result.test not in flaky)
    return bool(other.fault) or any(test in other.failures or other.load_error_over(test) for test in passing)


def _is_noticed(trial: Trial, paths: list[str]) -> bool:
    tree = trial.change.trees.with_texts(trial.change.head, dict.fromkeys(paths, _BROKEN))
    return _does_worse(trial.head, trial.run(_CANARY, tree))


def _beside_build_output(trial: Trial, changed: list[str]) -> dict[str, tuple[str, ...]]:
    """For each package with changed source, its build output."""
    output = trial.executor.build_output()
    packages = {_package_of(trial, path) for path in changed} if output else set()
    found = {package: tuple(path for path in output if _package_of(trial, path) == package) for package in packages}
    return {package: paths for package, paths in sorted(found.items()) if paths}


def _package_of(trial: Trial, path: str) -> str:
    folder = dirname(path.rstrip("/"))
    while folder and folder not in trial.versions.package_folders:
        folder = dirname(folder)
    return folder


def _is_product(trial: Trial, path: str) -> bool:
    """Settings and the scripts that start the tests would be noticed whatever code the tests ran."""
    is_tooling = is_among(path, [*beside_tests(), "*.config.*", ".*", "*.sh", "setup.py", "noxfile.py"])
    return is_source(path) and not is_tooling and path not in trial.versions.test_files


def _untrue(message: str, fix: str) -> Finding:
    return Finding(code="copy-untrue", level="unknown", message=message, fix=fix)
