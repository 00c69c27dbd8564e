"""What a file is, going by its path."""

import re
from posixpath import basename, splitext

LANGUAGES = {
    ".py": "Python",
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "JavaScript"),
    **dict.fromkeys((".ts", ".tsx", ".mts", ".cts"), "TypeScript"),
    ".go": "Go",
    ".rs": "Rust",
    ".java": "Java",
}
_SOURCE = re.compile(
    r"\.(?:py[ix]?|[cm]?[jt]s|[jt]sx|vue|svelte|go|rs|java|kt|scala|[ch](?:pp)?|cc|cs|rb|"
    r"php|swift|sh|sql|exs?|lua|dart)$"
)
_NOT_WRITTEN_HERE = re.compile(
    r"(?:^|/)(?:_?vendor(?:ed)?|third[_-]?party|c?extern(?:als?)?|dist|site-packages|\.git|\.claude)/|^(?:build|target)/"
    r"|\.(?:png|jpe?g|gif|ico|svg|pdf|zip|gz|whl|jar|so|dll|exe|woff2?|[to]tf|mo|pot?|csv|tsv|lock|sum|map|snap|ipynb"
    r"|min\.\w+|pb\.go)$|-lock\.\w+$|_pb2\.py$|PKG-INFO$"
)
_MANIFEST = re.compile(
    r"(?:^|/)(?:pyproject\.toml|setup\.(?:py|cfg)|(?:requirements|constraints)[^/]*\.(?:txt|in)|requirements/[^/]+\.txt"
    r"|Pipfile|package(?:-lock)?\.json|pnpm-lock\.yaml|go\.mod|Cargo\.toml|pom\.xml|build\.gradle(?:\.kts)?|[^/]+\.lock"
    r"|Dockerfile|\.tool-versions)$"
)


def tested_name(path: str) -> str:
    """`cart` for `test_cart.py`, `cart.spec.js` or `cart_test.go`."""
    return re.sub(r"^test_?|[_.](?:test|spec)$|Test$", "", splitext(basename(path))[0])


def is_worth_reading(path: str) -> bool:
    """Not by its name binary, data, a translation, a lock file, built or vendored."""
    return not _NOT_WRITTEN_HERE.search(path)


def is_manifest(path: str) -> bool:
    """Declares or locks dependencies, or the version of a runtime."""
    return bool(_MANIFEST.search(path))


def is_source(path: str) -> bool:
    return bool(_SOURCE.search(path))


def stem_of(path: str) -> str:
    """What a source file and its compiled forms have in common: `cart` for `cart.ts` and `cart.min.js`."""
    return basename(path).partition(".")[0]
