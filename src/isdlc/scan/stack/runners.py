"""The test, lint and type commands of each kind of project, from its files."""

import json
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from isdlc.project.files import read_text
from isdlc.project.quoting import shell_word
from isdlc.scan.stack.interpreters import ask_python, interpreters


class Commands(NamedTuple):
    tests: str
    reports: str = ""
    lint: str = ""
    types: str = ""
    warnings: tuple[str, ...] = ()
    more: tuple[str, ...] = ()  # further test commands


def python(root: Path, files: list[str]) -> Commands:
    found = {python: _modules_of(root, python) for python in interpreters(root)}
    python = next((python for python, modules in found.items() if "pytest" in modules), next(iter(found), "python"))
    modules, launch, warnings = found.get(python, []), f"{shell_word(python)} -m", []
    settings = (root / "pyproject.toml").read_bytes() if "pyproject.toml" in files else b""

    def wanted(tool: str, *own_files: str) -> bool:
        configured = f"[tool.{tool}".encode() in settings or any(name in files for name in own_files)
        if configured and tool not in modules:
            warnings.append(f"{tool} is configured but not installed for {python}, so it is left out.")
        return configured and tool in modules

    lint = f"{launch} ruff check --output-format=concise ." if wanted("ruff", "ruff.toml", ".ruff.toml") else ""
    types = f"{launch} mypy ." if wanted("mypy", "mypy.ini", ".mypy.ini") else ""
    test_files = [path for path in files if re.search(r"(?:^|/)test[^/]*\.py$", path)]
    plain_functions = any(re.search(rb"(?m)^def test|pytest", (root / path).read_bytes()) for path in test_files[:50])
    if "pytest" in modules or plain_functions or b"pytest" in settings:
        if "pytest" not in modules:
            warnings.append(f"pytest is not installed for {python}. Install it before the first build.")
        return Commands(f"{launch} pytest -q --junitxml={{junit}}", "", lint, types, tuple(warnings))
    loose = any(path.startswith("tests/") for path in test_files) and "tests/__init__.py" not in files
    return Commands(
        f"{shell_word(python)} {{unittest}} discover" + (" -s tests" if loose else ""), "", lint, types, tuple(warnings)
    )


def javascript(root: Path, files: list[str]) -> Commands:
    package: dict[str, Any] = {}
    with suppress(ValueError, TypeError):
        package = dict(json.loads(read_text(root / "package.json")))
    scripts = package.get("scripts") or {}
    script = str(scripts.get("test", ""))
    installed = (package.get("devDependencies") or {}) | (package.get("dependencies") or {})
    lint = "npm run --silent lint" if "lint" in scripts else ""
    types = "npx --no-install tsc --noEmit" if "tsconfig.json" in files and "typescript" in installed else ""
    if not script or "no test specified" in script:
        script = next((runner for runner in ("vitest", "jest", "mocha") if runner in installed), "node --test")
    first, *more = (_reporting(step) for step in _steps(script, scripts))
    return Commands(first, "", lint, types, more=tuple(more))


def _steps(script: str, scripts: dict[str, str], depth: int = 0) -> list[str]:
    """The commands that a script chains with `&&`, through any other scripts that it calls."""
    steps = []
    for step in map(str.strip, script.split("&&")):
        called = re.fullmatch(r"(?:npm run(?:-script)?|yarn(?: run)?|pnpm(?: run)?) (\S+)", step)
        if not (called and called[1] in scripts and depth < 5):
            steps.append(step)
        elif "lint" not in called[1]:  # that is for phase 16, which tolerates old faults
            steps += _steps(str(scripts[called[1]]), scripts, depth + 1)
    is_plain = not any(re.search(r"[|;]|^(?:cd|export) ", step) for step in steps)
    return steps if steps and is_plain else ["npm test"]


def _reporting(step: str) -> str:
    """With the placeholder for its runner's report, if it is one that we know."""
    step = re.sub(
        r"^((?:\w+=\S+ )*)(?!(?:node|npm|npx|yarn|pnpm|sh|bash) |\w+=|[.\w-]*/)", r"\1npx --no-install ", step
    )
    step = re.sub(r" --watch\w*", "", step)
    if re.search(r"\bvitest\b", step):
        return re.sub(r"\bvitest\b(?: run| watch)?", "vitest run", step, count=1) + " {vitest}"
    if re.search(r"\bjest\b", step):
        return f"{step} {{jest}}"
    if re.search(r"\b_?mocha\b", step):
        return f"{step} {{mocha}}"
    return re.sub(r" --test(?!\S)", " --test {node}", re.sub(r" --test-reporter\S*(?:=| )\S+", "", step), count=1)


def go(root: Path, files: list[str]) -> Commands:
    return Commands("go test {gotest} ./...", lint="go vet ./...")


def rust(root: Path, files: list[str]) -> Commands:
    return Commands("cargo test --workspace --no-fail-fast -- {libtest}")


def maven(root: Path, files: list[str]) -> Commands:
    program = "./mvnw" if "mvnw" in files and sys.platform != "win32" else "mvn"
    return Commands(f"{program} -B -q --fail-at-end test", "**/target/surefire-reports/TEST-*.xml")


BY_MANIFEST = {
    "pyproject.toml": python,
    "setup.py": python,
    "package.json": javascript,
    "go.mod": go,
    "Cargo.toml": rust,
    "pom.xml": maven,
}


def _modules_of(root: Path, python: str) -> list[str]:
    probe = "import sys, importlib.util as u; print(*filter(u.find_spec, sys.argv[1:]))"
    return ask_python(root, python, probe, "pytest", "ruff", "mypy").split()
