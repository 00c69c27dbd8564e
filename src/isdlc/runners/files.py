"""Which files are tests, runners' settings and by-products. This is the one definition of each."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache
from posixpath import basename

from isdlc.project.config import Suite
from isdlc.project.kinds import is_source
from isdlc.runners.table import RUNNERS, runner_of

_TESTS = ("**/tests/**", "**/test/**", "**/testdata/**", "*.test.*", "*.spec.*")
_EXPECTED_OUTPUT = ("*.golden", "*.snap", "*.approved.*", "*.expected", "*.expected.*", "**/__snapshots__/**")
# Products have folders of these names too, so only their data counts as the tests'.
DATA_FOLDERS = ("fixtures", "__fixtures__", "golden", "goldens", "snapshots", "cassettes")
_BY_PRODUCTS = (".DS_Store", "CACHEDIR.TAG", "*.swp", "*.isdlc-tmp")
DOCUMENTS = ("*.md", "*.rst", "*.adoc")


def test_patterns(extra: Iterable[str] = ()) -> list[str]:
    """In gitignore syntax, which the agents' permission rules share. `extra` may exclude with `!`."""
    own = (pattern for runner in RUNNERS.values() for pattern in runner.test_files)
    return [*dict.fromkeys([*_TESTS, *_EXPECTED_OUTPUT, *own]), *extra]


class TestFiles:
    """`path in TestFiles(...)`: the tests, their helpers and the data that they compare with."""

    def __init__(self, extra: Sequence[str] = ()) -> None:
        from pathspec import GitIgnoreSpec

        self._spec = GitIgnoreSpec.from_lines(test_patterns(extra))

    def __contains__(self, path: str) -> bool:
        verdict = self._spec.check_file(path).include
        if verdict is None:
            return not is_source(path) and any(folder in DATA_FOLDERS for folder in path.split("/")[:-1])
        return verdict


def holding_inline_tests(suites: Iterable[Suite], settings: str = "") -> list[str]:
    """Patterns for the source files in which these suites' runners also find tests, given their settings."""
    runners = ((runner_of(suite), f"{suite.command} {settings}") for suite in suites)
    return [pattern for runner, command in runners if runner for pattern in runner.inline_tests(command)]


def settings_files() -> list[str]:
    return list(dict.fromkeys(name for runner in RUNNERS.values() for name in runner.settings))


def beside_tests() -> list[str]:
    """What may change along with the tests, since none of it can be the implementation."""
    return [*settings_files(), ".gitignore", *DOCUMENTS]


def steering_part(path: str, text: str | None) -> list[object]:
    """What the runners read of a settings file, so that a new dependency is not taken for a changed test."""
    parts = []
    for runner in RUNNERS.values():
        for name, read in runner.settings.items():
            if fnmatchcase(basename(path), name):
                part: object = text
                with suppress(ValueError, AttributeError, TypeError):  # a file that does not parse counts whole
                    part = read(text or "")
                parts.append(part or None)
    return parts


def is_among(path: str, names: Iterable[str]) -> bool:
    return any(fnmatchcase(basename(path), name) for name in names)


def is_by_product(path: str) -> bool:
    """What tools leave behind, and nobody means to commit even where no ignore file says so."""
    return bool(_by_products().search(path))


@cache
def _by_products() -> re.Pattern[str]:
    names = dict.fromkeys([*_BY_PRODUCTS, *(name for runner in RUNNERS.values() for name in runner.by_products)])
    patterns = "|".join(re.escape(name).replace(r"\*", "[^/]*") for name in names)
    return re.compile(rf"(?:^|/)(?:{patterns})(?:/|$)")
