"""Shows how a test was edited."""

from difflib import SequenceMatcher
from typing import Any

from isdlc.project.kinds import is_source
from isdlc.project.text import clip
from isdlc.proof.source import only_adds_tests
from isdlc.proof.trial import Trial
from isdlc.runners.results import TestId

_MOST_LINES_SHOWN = 8


def describe_edit(trial: Trial, tree: str, test: TestId, successor: TestId | None = None) -> dict[str, Any]:
    """Where a test is, and the lines of it that differ from an earlier tree's, as fields of a finding."""
    before = trial.versions.definition(tree, test)
    after = trial.versions.definition(trial.change.head, successor or test)
    path = (after or before or (test.file,))[0]
    old, new = (found[1].lines if found else [] for found in (before, after))
    first_line = after[1].line if after else 1
    if old == new:  # then it is some file that the test reads which has changed
        others = [*trial.versions.tests_changed(tree), *trial.versions.expected_output_changed]
        others = [name for name in others if not only_adds_tests(name, *trial.versions.texts(tree, name))] or others
        others += trial.versions.helpers_changed + trial.versions.inline_tests_changed(tree)
        data = [name for name in others if not is_source(name)]
        culprits = data or trial.versions.settings_changed(tree) or others
        if culprits:
            path, first_line = (path if path in culprits else culprits[0]), 1
            old, new = ((text or "").splitlines() for text in trial.versions.texts(tree, path))
    edits = [edit for edit in SequenceMatcher(None, old, new).get_opcodes() if edit[0] != "equal"]

    def shown(lines: list[str]) -> str:
        more = ["..."] if len(lines) > _MOST_LINES_SHOWN else []
        return "\n".join([*(clip(line, 200) for line in lines[:_MOST_LINES_SHOWN]), *more])

    return {
        "path": path or None,
        "line": first_line + min(edits[0][3] if edits else 0, max(len(new) - 1, 0)) if path else None,
        "before": shown([line for _, start, end, _, _ in edits for line in old[start:end]]),
        "after": shown([line for _, _, _, start, end in edits for line in new[start:end]]),
    }
