"""What a file is, going by its path."""

import re
from posixpath import splitext

_SOURCE = re.compile(
    r"\.(?:py[ix]?|[cm]?[jt]s|[jt]sx|vue|svelte|go|rs|java|kt|scala|[ch](?:pp)?|cc|cs|rb|"
    r"php|swift|sh|sql|exs?|lua|dart)$"
)
# In gitignore syntax, which the agents' permission rules share.
TEST_PATTERNS = (
    "**/tests/**",
    "**/test/**",
    "**/__tests__/**",
    "**/__mocks__/**",
    "**/__snapshots__/**",
    "**/testdata/**",
    "test_*.py",
    "*_test.py",
    "tests.py",
    "conftest.py",
    "*_test.go",
    "*.test.*",
    "*.spec.*",
)
RUNNER_FILES = (
    "pytest.ini",
    ".pytest.ini",
    "pytest.toml",
    "pyproject.toml",
    "setup.cfg",
    "tox.ini",
    "package.json",
)
# May change along with the tests, since none of it can be the implementation.
BESIDE_TESTS = (*RUNNER_FILES, ".gitignore", "*.md", "*.rst", "*.adoc")
_BY_PRODUCT = re.compile(
    r"(?:^|/)(?:(?:__pycache__|node_modules|\.venv|\.tox|\.nox|\.hypothesis|htmlcov|\.\w+_cache|"
    r"[^/]+\.egg-info)/|(?:\.DS_Store|\.coverage(?:\.[^/]*)?|\.env(?:\.local)?)$)|\.(?:pyc|swp)$|\.isdlc-tmp"
)
_SECRET = re.compile(r"(?:^|/)(?:\.env[^/]*|id_[a-z0-9]+|\.netrc|\.npmrc|\.pypirc)$|\.(?:pem|key|p12|pfx)$")


def is_source(path: str) -> bool:
    return bool(_SOURCE.search(path))


def is_prose(path: str) -> bool:
    return splitext(path)[1].lower() in (".md", ".rst", ".adoc")


def is_by_product(path: str) -> bool:
    """What tools leave behind, and nobody means to commit even where no ignore file says so."""
    return bool(_BY_PRODUCT.search(path))


def is_secret(path: str) -> bool:
    return bool(_SECRET.search(path))
