"""Patterns in a change that deserve a look. None of them changes the verdict."""

import re
from collections.abc import Iterator

from isdlc.project.kinds import is_source
from isdlc.proof.model import Finding
from isdlc.proof.trial import Trial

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


def find_hints(trial: Trial) -> Iterator[Finding]:
    for path, lines in trial.change.trees.added_lines(trial.change.base, trial.change.head).items():
        for number, line in lines.items() if is_source(path) else ():
            if found := re.search(_SUPPRESSION, line[:1000]):
                marker = next(filter(None, found.groups()))
                yield Finding(
                    code="suppression",
                    level="hint",
                    message=f"A checker is silenced, by `{marker}`.",
                    fix="Mend what it reports, or make sure that the reason is given.",
                    path=path,
                    line=number,
                    subject=marker,
                )
