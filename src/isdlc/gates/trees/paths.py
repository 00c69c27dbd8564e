"""Which paths count as tests, and what may change along with them."""

from isdlc.project.config import Config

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
    "tests.rs",
    "*.test.*",
    "*.spec.*",
)
_RUNNER_SETTINGS = (
    "pytest.ini",
    ".pytest.ini",
    "pytest.toml",
    "pyproject.toml",
    "setup.cfg",
    "tox.ini",
    "package.json",
    "Cargo.toml",
    "Cargo.lock",
    "pom.xml",
    "go.mod",
    "go.sum",
    "package-lock.json",
    "jest.config.*",
    "vitest.config.*",
    ".mocharc.*",
)
# May change along with the tests, since none of it can be the implementation.
BESIDE_TESTS = (*_RUNNER_SETTINGS, ".gitignore", "*.md", "*.rst", "*.adoc")


def holding_inline_tests(settings: Config) -> list[str]:
    """The source files in which these runners also find tests."""
    by_word = {"cargo": ["*.rs"], "vitest": ["*.js", "*.ts", "*.mjs", "*.tsx"], "doctest": ["*.py"]}
    commands = " ".join(suite.command for suite in settings.all_suites)
    return [pattern for word, patterns in by_word.items() if word in commands for pattern in patterns]
