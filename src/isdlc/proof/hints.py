"""Patterns in a change that deserve a look. None of them changes the verdict."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec.structs import replace

from isdlc.project.kinds import is_source
from isdlc.project.syntax import parse, walk
from isdlc.proof.model import Finding
from isdlc.proof.special_cases import special_cases
from isdlc.proof.tool_settings import CHECKERS, COVERAGE, changed_settings
from isdlc.proof.trial import Trial

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_IN_COMMENTS = (
    r"noqa|nosec|nosemgrep|nosonar|nolint(?:nextline|begin)?|(?:type|pyright|ty|pyrefly|mypy):\s*ignore(?:-errors)?",
    r"pyre-(?:ignore|fixme)|(?:pylint|pytype):\s*disable|pragma:?\s*no\s*(?:cover|branch)",
    r"(?:eslint|oxlint|tslint|stylelint)[-:]disable|biome-ignore|deno-lint-ignore|@ts-(?:ignore|nocheck|expect-error)",
    r"\$Flow(?:FixMe|Ignore|ExpectedError)|(?:istanbul|c8|v8) ignore|node:coverage (?:ignore|disable)",
    r"lint:(?:file-)?ignore|(?:rubocop|swiftlint|phpcs):(?:disable|ignore|todo)|@phpstan-ignore|@psalm-suppress",
    r"shellcheck disable|checkstyle:off|nopmd|credo:disable|:nocov:|lcov_excl_\w+",
)
_SUPPRESSION = (
    rf"(?i)(?:#|//|/\*|^\s*\*).*?(?<![\w-])({'|'.join(_IN_COMMENTS)})(?!\w)"
    r"|(#!?\[(?:allow|expect))\(|(@Suppress(?:Warnings|FBWarnings)?)\(|(#pragma warning disable)"
)
_IN_ADDED_LINES = {
    "suppression": (_SUPPRESSION, "A checker is silenced, by `{}`.", "Mend what it reports, or give the reason."),
    "placeholder": (
        r"(?:#|//|/\*).*?\b(TODO|FIXME|XXX)\b|(\btodo!|\bunimplemented!)|(?i:[\"'](not (?:yet )?implemented))"
        r"|(raise NotImplementedError)",
        "There is a placeholder, `{}`.",
        "Finish the work, or say why it can wait.",
    ),
    "special-cased": (
        r"(PYTEST_CURRENT_TEST|JEST_WORKER_ID|env\.VITEST|testing\.Testing\(\)|cfg!\(test\)|Lookup\(\"test\.v\"\))"
        r"|(NODE_ENV\W+test\b)|([\"'](?:pytest|unittest)[\"'] (?:not )?in sys\.(?:modules|argv))",
        "The source asks whether it is under test, by `{}`.",
        "Have it do the same under test as in use.",
    ),
}
_CI = (
    r"^\.(?:github/(?:workflows|actions)|circleci|buildkite)/"
    r"|^(?:\.gitlab-ci|\.travis|azure-pipelines)\.ya?ml$|^Jenkinsfile$"
)
_HANDLERS = ("except_clause", "catch_clause")
_DOES_NOTHING = r"(?:pass|\.\.\.|continue|return(?: None| null)?;?)?"


def find_hints(trial: Trial) -> Iterator[Finding]:
    versions = trial.versions
    for path, lines in versions.trees.added_lines(versions.base, versions.head).items():
        if is_source(path):
            yield from _in_added_lines(trial, path, lines)
        if versions.is_product(path) and (root := parse(path, versions.trees.read(versions.head, path) or "")):
            nodes = [node for node in walk(root) if node.range().start.line + 1 in lines]
            yield from _swallowed_errors(path, nodes)
            yield from special_cases(trial, path, nodes)
    edited = {path: "how CI runs" for path in versions.changes_since(versions.base) if re.search(_CI, path)}
    for tools in (CHECKERS, COVERAGE):
        edited |= dict.fromkeys(changed_settings(versions, tools), "a checker's settings")
    for path, what in edited.items():
        fix = "Make sure that no check was dropped or loosened."
        yield _hint("checks-changed", f"The change edits {what}.", fix, path, _first_added_line(trial, path))


def hint_no_new_behaviour(trial: Trial) -> Iterator[Finding]:
    if path := next(filter(trial.versions.is_product, trial.versions.source_changed), None):
        message = "The source has changed, and no test tells the new code from the old."
        fix = "That is right for a refactor. Otherwise add a test that fails on the old code."
        yield _hint("no-new-behaviour", message, fix, path, _first_added_line(trial, path))


def _in_added_lines(trial: Trial, path: str, lines: dict[int, str]) -> Iterator[Finding]:
    # A line that was only moved is not new.
    before = Counter(line.strip() for line in (trial.change.trees.read(trial.change.base, path) or "").split("\n"))
    now = Counter(line.strip() for line in (trial.change.trees.read(trial.change.head, path) or "").split("\n"))
    for code, (pattern, message, fix) in _IN_ADDED_LINES.items():
        for number, line in lines.items() if code == "suppression" or trial.versions.is_product(path) else ():
            if (found := re.search(pattern, line[:1000])) and now[line.strip()] > before[line.strip()]:
                marker = next(filter(None, found.groups()))
                yield replace(_hint(code, message.format(marker), fix, path, number), subject=marker)


def _swallowed_errors(path: str, nodes: list["SgNode"]) -> Iterator[Finding]:
    for node in nodes:
        if node.kind() in _HANDLERS:
            body = [part for part in node.children()[-1].children() if part.is_named() and "comment" not in part.kind()]
            is_swallowed = bool(re.fullmatch(_DOES_NOTHING, " ".join(part.text() for part in body)))
        else:
            is_swallowed = node.kind() == "assignment_statement" and bool(re.fullmatch(r"_ = err\w*", node.text()))
        if is_swallowed:
            fix = "Handle it, pass it on, or make sure that it cannot matter."
            yield _hint("error-swallowed", "An error is caught and dropped.", fix, path, node.range().start.line + 1)


def _first_added_line(trial: Trial, path: str) -> int:
    return min(trial.change.trees.added_lines(trial.change.base, trial.change.head).get(path) or [1])


def _hint(code: str, message: str, fix: str, path: str, line: int) -> Finding:
    return Finding(code=code, level="hint", message=message, fix=fix, path=path, line=line)
