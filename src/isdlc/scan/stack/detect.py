"""What a project is written in and how it is checked, from its files."""

import re
from collections import Counter
from pathlib import Path
from posixpath import dirname, splitext
from typing import NamedTuple

from isdlc.scan.files import project_files
from isdlc.scan.kinds import LANGUAGES, is_source, is_test_like
from isdlc.scan.stack import runners
from isdlc.scan.stack.runners import BY_MANIFEST, Commands

_LANGUAGES_OF = {
    runners.python: ("Python",),
    runners.javascript: ("JavaScript", "TypeScript"),
    runners.go: ("Go",),
    runners.rust: ("Rust",),
    runners.maven: ("Java",),
}
NOT_PRODUCT = r"(?:^|/)(?:docs?|examples?|tests?|fixtures|benchmarks?|vendor|types|\.\w+)(?:/|$)"


class Stack(NamedTuple):
    files: list[str]
    languages: list[str]
    source_folders: list[str]
    test_folders: list[str]
    not_tests: list[str]  # folders named `test` that are part of the product
    manifests: list[str]
    guides: list[str]
    suites: list[tuple[str, Commands]]  # with the folder of each; the main one first


def detect(root: Path) -> Stack:
    files = project_files(root)
    sources = [path for path in files if is_source(path)]
    languages = _by_count([LANGUAGES.get(splitext(path)[1], "") for path in sources])
    folders = _by_count([path.partition("/")[0] for path in sources if "/" in path and not path.endswith(".d.ts")])
    packages = {dirname(path) for path in sources if path.endswith("/__init__.py")}
    with_tests = {path.rpartition("/test/")[0] for path in sources if re.search(r"/test/(.*/)?test_", path)}
    return Stack(
        files,
        languages,
        [name for name in folders if not re.search(NOT_PRODUCT, name)][:4],
        [name for name in folders if "test" in name][:2],
        sorted(
            f"{name}/test"
            for name in packages - with_tests
            if f"{name}/test" in packages and not is_test_like(f"{name}/")
        ),
        [name for name in (*BY_MANIFEST, "setup.cfg", "requirements.txt") if name in files],
        [path for path in files if path.upper().startswith(("CONTRIBUTING.", "AGENTS.MD"))],
        _suites(root, files, languages),
    )


def _suites(root: Path, files: list[str], languages: list[str]) -> list[tuple[str, Commands]]:
    """One for each kind of manifest at the root, or else one folder down. All but the main one must have tests."""
    places = {
        (folder, BY_MANIFEST[name]): None
        for folder, _, name in (path.rpartition("/") for path in files)
        if name in BY_MANIFEST and "/" not in folder and not re.search(NOT_PRODUCT, folder)
    }
    if languages[:1] == ["Python"] and not any(kind is runners.python for _, kind in places):
        places["", runners.python] = None

    def prominence(place: tuple[str, object]) -> int:
        spoken = next(names for kind, names in _LANGUAGES_OF.items() if kind is place[1])
        return next((rank for rank, language in enumerate(languages) if language in spoken), len(languages))

    suites: list[tuple[str, Commands]] = []
    for folder, kind in sorted((p for p in places if not p[0] or ("", p[1]) not in places), key=prominence):
        prefix = folder and f"{folder}/"
        inside = [path.removeprefix(prefix) for path in files if path.startswith(prefix)]
        own = (path for path in inside if LANGUAGES.get(splitext(path)[1]) in _LANGUAGES_OF[kind])
        if not suites or any(re.search(r"(?i)test|spec|\.rs$", path) for path in own):
            found = kind(root / folder, inside)
            suites += [(folder, found), *((folder, Commands(command)) for command in found.more)]
    return suites


def _by_count(names: list[str]) -> list[str]:
    return [name for name, _ in Counter(filter(None, names)).most_common()]
