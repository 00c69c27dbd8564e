"""The part of a settings file that steers the test runner, so that a new dependency is not a changed test."""

import json
import re
import tomllib
from contextlib import suppress
from posixpath import basename


def runner_part(path: str, text: str | None) -> object:
    text = text or ""
    with suppress(ValueError, AttributeError):
        match basename(path):
            case "pyproject.toml":
                return tomllib.loads(text).get("tool", {}).get("pytest")
            case "setup.cfg" | "tox.ini":
                return re.findall(r"(?ms)^\[(?:tool:)?pytest\].*?(?=^\[|\Z)", text)
            case "package.json":
                package = json.loads(text or "{}")
                scripts = {name: line for name, line in package.get("scripts", {}).items() if "test" in name}
                return scripts, package.get("jest")
    return text
