"""What a project is written in and how it is checked, from its files."""

import re
from collections import Counter
from pathlib import Path
from posixpath import dirname, splitext
from typing import NamedTuple

from msgspec.structs import replace

from isdlc.project.config import Suite
from isdlc.project.kinds import LANGUAGES, is_source
from isdlc.runners.table import MANIFESTS, detect_suites
from isdlc.scan.files import is_test_like, project_files
from isdlc.scan.stack.checkers import BY_LANGUAGE, Checkers

NOT_PRODUCT = r"(?:^|/)(?:docs?|examples?|tests?|fixtures|benchmarks?|vendor|types|\.\w+)(?:/|$)"


class Stack(NamedTuple):
    files: list[str]
    languages: list[str]
    source_folders: list[str]
    test_folders: list[str]
    not_tests: list[str]  # folders named `test` that are part of the product
    manifests: list[str]
    guides: list[str]
    suites: list[Suite]  # the main one first
    checkers: list[tuple[str, Checkers]]  # with the folder of each
    warnings: list[str]

    @property
    def test_paths(self) -> list[str]:
        """For the setting of that name."""
        return [f"!/{folder}/**" for folder in self.not_tests]


def detect(root: Path) -> Stack:
    files = project_files(root)
    sources = [path for path in files if is_source(path)]
    languages = _by_count([LANGUAGES.get(splitext(path)[1], "") for path in sources])
    folders = _by_count([path.partition("/")[0] for path in sources if "/" in path and not path.endswith(".d.ts")])
    packages = {dirname(path) for path in sources if path.endswith("/__init__.py")}
    with_tests = {path.rpartition("/test/")[0] for path in sources if re.search(r"/test/(.*/)?test_", path)}
    stack = Stack(
        files,
        languages,
        [name for name in folders if not re.search(NOT_PRODUCT, name)][:4],
        [name for name in folders if "test" in name][:2],
        sorted(
            f"{name}/test"
            for name in packages - with_tests
            if f"{name}/test" in packages and not is_test_like(f"{name}/__init__.py")
        ),
        [name for name in (*MANIFESTS, "setup.cfg", "requirements.txt") if name in files],
        [path for path in files if path.upper().startswith(("CONTRIBUTING.", "AGENTS.MD"))],
        [],
        [],
        [],
    )
    for folder, spoken in _places(files, languages):
        prefix = folder and f"{folder}/"
        inside = [path.removeprefix(prefix) for path in files if path.startswith(prefix)]
        own = (path for path in inside if LANGUAGES.get(splitext(path)[1]) in spoken)
        if stack.suites and not any(re.search(r"(?i)test|spec|\.rs$", path) for path in own):
            continue  # all but the main one must have tests
        found = detect_suites(root / folder, inside, spoken)
        checkers = BY_LANGUAGE[spoken[0]](root / folder, inside) if spoken[0] in BY_LANGUAGE else Checkers()
        stack.suites.extend(replace(suite, dir=(prefix + suite.dir).rstrip("/")) for suite in found.suites)
        stack.checkers.append((folder, checkers))
        stack.warnings.extend([*checkers.warnings, *found.warnings])
    return stack


def _places(files: list[str], languages: list[str]) -> list[tuple[str, tuple[str, ...]]]:
    """A folder and its languages for each kind of manifest, at the root or else one down. The main one is first."""
    places = {
        (folder, MANIFESTS[name]): None
        for folder, _, name in (path.rpartition("/") for path in files)
        if name in MANIFESTS and "/" not in folder and not re.search(NOT_PRODUCT, folder)
    }
    if languages[:1] == ["Python"] and not any("Python" in spoken for _, spoken in places):
        places["", ("Python",)] = None

    def prominence(place: tuple[str, tuple[str, ...]]) -> int:
        return next((rank for rank, language in enumerate(languages) if language in place[1]), len(languages))

    return sorted(
        ((folder, spoken) for folder, spoken in places if not folder or ("", spoken) not in places), key=prominence
    )


def _by_count(names: list[str]) -> list[str]:
    return [name for name, _ in Counter(filter(None, names)).most_common()]
