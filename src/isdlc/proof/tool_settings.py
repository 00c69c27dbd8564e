"""The settings of linters, type checkers and coverage tools."""

import json
import re
import tomllib
from contextlib import suppress
from posixpath import basename
from typing import NamedTuple

from isdlc.proof.versions import Versions


class Tools(NamedTuple):
    """Each field is a regular expression."""

    files: str  # the names of files that are wholly theirs
    tables: str  # the start of their tables' names in files that several tools share
    package_keys: str  # their keys and scripts in package.json


CHECKERS = Tools(
    r"\.?(?:ruff|clippy)\.toml|\.?mypy\.ini|\.flake8|\.eslint.*|eslint\.config\..*|tsconfig\.json|\.golangci\..*",
    "ruff|mypy|pyright|flake8|pylint|lints",
    "lint|type.|.type",
)
COVERAGE = Tools(
    r"\.coveragerc.*|\.nycrc.*|nyc\.config\..*|\.c8rc.*|(?:jest|vitest|vite)\.config\..*", "coverage", "nyc|c8|jest|cov"
)


def changed_settings(versions: Versions, tools: Tools) -> list[str]:
    """The files in which the change alters what steers these tools. A new dependency does not."""
    candidates = (path for path in versions.changes_since(versions.base) if _steering_part(path, "", tools) is not None)
    return [
        path
        for path in candidates
        if len({repr(_steering_part(path, text or "", tools)) for text in versions.texts(versions.base, path)}) > 1
    ]


def _steering_part(path: str, text: str, tools: Tools) -> object:
    """None for a file that these tools do not read."""
    with suppress(ValueError, AttributeError, TypeError):  # a file that does not parse counts whole
        match basename(path):
            case "pyproject.toml" | "Cargo.toml":
                document = tomllib.loads(text)
                tables = document.get("tool", document)
                return {name: table for name, table in tables.items() if re.match(tools.tables, name)}
            case "setup.cfg" | "tox.ini":
                return re.findall(rf"(?ms)^\[(?:tool:)?(?:{tools.tables}).*?(?=^\[|\Z)", text)
            case "package.json":
                package = json.loads(text or "{}")
                entries = package | package.get("scripts", {})
                return {key: value for key, value in entries.items() if re.search(tools.package_keys, key)}
            case name if not re.fullmatch(tools.files, name):
                return None
    return text
