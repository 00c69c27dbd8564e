"""Where a dependency is declared and used, and which version is installed."""

import json
import re
from contextlib import suppress
from pathlib import Path

from isdlc.project.kinds import is_manifest, is_source
from isdlc.runners.interpreters import ask_python, interpreters
from isdlc.scan.files import project_files


def name_of(target: str) -> str:
    """Without the version in `requests==2.32`, `react@19` or `django to 5.2`."""
    found = re.match(r"@?[\w./-]+", target.strip())
    return found[0] if found else ""


def mentions(name: str, text: str) -> list[tuple[int, str]]:
    words = re.split(r"[-_.]", name.lower())
    if words[0] not in text.lower():  # which is so for nearly every file, and far quicker to see
        return []
    pattern = re.compile(rf"(?i)(?<![\w-]){'[-_.]'.join(map(re.escape, words))}(?![\w-])")
    return [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1) if pattern.search(line)]


def declarations(root: Path, name: str) -> list[str]:
    return _find(root, name, [path for path in project_files(root) if is_manifest(path)], "")


def uses(root: Path, name: str) -> list[str]:
    importing = r"\b(?:import|from|require|use|extern)\b|^\S*\s*\""
    return _find(root, name, list(filter(is_source, project_files(root))), importing)


def installed_version(root: Path, name: str) -> str | None:
    """Of a Python or npm package. Other tools fetch what the manifest says when they build."""
    with suppress(OSError, ValueError, KeyError):
        return str(json.loads((root / "node_modules" / name / "package.json").read_bytes())["version"])
    probe = "import sys, importlib.metadata as m; print(m.version(sys.argv[1]))"
    for python in interpreters(root)[:1]:
        return ask_python(root, python, probe, name) or None
    return None


def _find(root: Path, name: str, paths: list[str], kind: str) -> list[str]:
    return [
        f"{path}:{number}: {line[:120]}"
        for path in paths
        if name and (root / path).is_file()
        for number, line in mentions(name, (root / path).read_text("utf-8", "replace"))
        if re.search(kind, line)
    ]
