"""The part of a settings file that steers a tool, so that a new dependency is not a changed test or rule."""

import json
import re
import tomllib
from contextlib import suppress
from posixpath import basename
from typing import Literal

Purpose = Literal["tests", "quality"]
_TOOLS = {"tests": "pytest", "quality": "ruff|mypy|pyright|flake8|pylint"}
_OWN_FILES = {
    "tests": r"\.?pytest\.(?:ini|toml)|(?:jest|vitest)\.(?:config|setup|workspace)\..*|vite\.config\..*|\.mocharc\..*",
    "quality": r"\.?(?:ruff|clippy)\.toml|\.?mypy\.ini|\.flake8|"
    r"\.eslint.*|eslint\.config\..*|tsconfig\.json|\.golangci\..*",
}


def is_settings(path: str, purpose: Purpose) -> bool:
    shared = ("pyproject.toml", "setup.cfg", "tox.ini", "package.json", "pom.xml", "Cargo.toml")
    return basename(path) in shared or bool(re.fullmatch(_OWN_FILES[purpose], basename(path)))


def steering_part(path: str, text: str | None, purpose: Purpose) -> object:
    text, tools = text or "", _TOOLS[purpose]
    with suppress(ValueError, AttributeError):
        match basename(path), purpose:
            case "pyproject.toml", _:
                return {
                    name: part for name, part in tomllib.loads(text).get("tool", {}).items() if re.match(tools, name)
                }
            case "setup.cfg" | "tox.ini", _:
                return re.findall(rf"(?ms)^\[(?:tool:)?(?:{tools}).*?(?=^\[|\Z)", text)
            case "package.json", _:
                package, kind = json.loads(text or "{}"), "test|jest|mocha" if purpose == "tests" else "lint|type"
                return {
                    key: part
                    for key, part in (package | package.get("scripts", {})).items()
                    if re.search(kind, key) and key != "type"
                }
            case "pom.xml", "tests":
                return re.findall(r"(?s)maven-surefire-plugin.*?</plugin>|<(?:skipTests|maven\.test\.\S*?)>\w+", text)
            case "Cargo.toml", "quality":
                return tomllib.loads(text).get("lints")
            case "pom.xml" | "Cargo.toml", _:
                return None
    return text
