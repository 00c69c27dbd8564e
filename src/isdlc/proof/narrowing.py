"""Where two trees differ only in some tests, only those need run again. Whatever could bear on them all gets them all.

This never picks the tests for a change to the code. The new code always meets the whole suite.
"""

import re
from posixpath import basename, dirname, splitext
from typing import NamedTuple

from msgspec.structs import replace

from isdlc.project.kinds import is_source
from isdlc.proof.model import Setting
from isdlc.proof.source import changed_around, find_test
from isdlc.proof.versions import SHARED_BY_TESTS, Versions
from isdlc.runners.files import DOCUMENTS, is_among
from isdlc.runners.results import EVERYTHING, Run, TestId

_MOST_FILES = 200
_SMALL_SHARE = 0.1  # of the suite. So few run along with the edited tests of their files, which may depend on them


class Selection(NamedTuple):
    files: list[TestId]
    leaving_out: tuple[TestId, ...]  # tests in those files that are the same in both trees
    changed: frozenset[str]  # with the files that are gone

    @property
    def setting(self) -> Setting:
        """With an attempt of its own, so that no run of all the tests stands in for it."""
        return Setting(attempt=0, leaving_out=self.leaving_out)


def affected(versions: Versions, like: Run, tree: str) -> Selection | None:
    """The tests whose results on `tree` could differ from those of a whole run on another. None is all of them."""
    trees, with_tests = versions.trees, {test.file for test in like.results} | like.load_errors.keys()
    if like.exit_code_only or like.unfinished or {"", EVERYTHING} & with_tests:
        return None
    all_changes = trees.changes(like.tree, tree)
    changes = {path: how for path, how in all_changes.items() if path in with_tests or not is_among(path, DOCUMENTS)}

    def texts(path: str) -> tuple[str | None, str | None]:
        return trees.read(like.tree, path), trees.read(tree, path)

    def is_test_file(path: str) -> bool:
        has_tests = path in with_tests or changes.get(path) == "A"
        return has_tests and is_source(path) and path in versions.test_files and not re.search(SHARED_BY_TESTS, path)

    if len(changes) > _MOST_FILES or not all(map(is_test_file, changes)):
        return None
    if any(versions.reaches_other_files(path, like.tree, tree) for path in changes):
        return None
    names = {path: [test.name for test in like.families if test.file == path] for path in changes}
    # The helpers in a file may serve any of its tests, and those of its package too.
    throughout = {
        path
        for path in changes
        if changed_around(path, *texts(path), names[path]) and changed_around(path, *texts(path)[::-1], names[path])
    }
    packages = {dirname(path) for path in throughout if path.endswith((".go", ".java"))}
    others = {path for path in with_tests if dirname(path) in packages} | importers(versions, tree, set(changes))
    if not all(map(is_test_file, others)):
        return None

    def is_untouched(test: TestId) -> bool:
        if test.file not in changes or test.file in throughout or test.file in others:
            return False
        before, after = (find_test(test.file, text, test.name) for text in texts(test.file))
        return bool(test.name and before and after and before.text == after.text)

    untouched = [test for test in like.families if is_untouched(test)]
    is_worth_it = len(untouched) > _SMALL_SHARE * len(like.families)
    suites = {path: _suites_of(like, path) for path in {*changes, *others} if all_changes.get(path) != "D"}
    if not all(suites.values()):
        return None
    files = sorted(TestId(suite, path) for path, numbers in suites.items() for suite in numbers)
    return Selection(files, tuple(sorted(untouched) if is_worth_it else ()), frozenset({*changes, *others}))


def importers(versions: Versions, tree: str, paths: set[str]) -> set[str]:
    """The other test files and helpers that import these, at any remove."""
    found: set[str] = set()
    newest = paths
    while names := {splitext(basename(path))[0] for path in newest if not path.endswith(".go")}:
        mentioning = versions.trees.importing(tree, sorted(names))
        direct = {path for path in mentioning if is_source(path) and path in versions.test_files}
        newest = direct - found - paths
        found |= direct
    return found


def _suites_of(like: Run, path: str) -> set[int]:
    """For a new file, those of its nearest neighbours in the same language."""
    extension, files = splitext(path)[1], {(test.suite, test.file) for test in like.results}
    if own := {suite for suite, file in files if file == path}:
        return own
    while path:
        path = dirname(path)
        if near := {
            suite for suite, file in files if file.endswith(extension) and file.startswith(path and f"{path}/")
        }:
            return near
    return set()


def completed(part: Run, selection: Selection, like: Run) -> Run:
    """The run of a selection, with the results of the other tests from the run that it is like."""
    left_out = set(selection.leaving_out)
    carried = [
        result
        for result in like.tests
        if result.test.file not in selection.changed or result.test.family in left_out
        if result.test.family not in part.families
        if not part.load_error_over(result.test) and part.outcome(result.test) is None
    ]
    unloaded = {place: why for place, why in like.load_errors.items() if place not in selection.changed}
    return replace(part, tests=[*carried, *part.tests], load_errors=unloaded | part.load_errors)
