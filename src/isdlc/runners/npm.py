"""What the JavaScript runners share: finding suites in the scripts of `package.json`."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from posixpath import dirname, normpath
from typing import Any

from isdlc.project.config import Suite
from isdlc.project.files import read_text
from isdlc.project.quoting import shell_word
from isdlc.runners.runner import Detected, nothing

TEST_FILES = ("**/__tests__/**", "**/__mocks__/**")
BY_PRODUCTS = ("node_modules",)
_CALL = r"(?:npm run(?:-script)?|yarn(?: run)?|pnpm(?: run)?|npm(?= test$))(?: -s| --silent)? (\S+)"
_DELEGATES = r"\b(?:turbo|lerna|nx|workspaces?)\b|\s(?:-r|--recursive|--filter|-ws?)\b"
_LINTER = r"lint|prettier|^(?:xo|standard|biome)\b"
_RUNS_AS_IT_IS = r"(?:node|npm|npx|yarn|pnpm|sh|bash|rm|cp|mv|mkdir|echo|make|cd)(?: |$)|\w+=|[.\w-]*/"


def read_package(folder: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(read_text(folder / "package.json")))
    return {}


def dependencies(package: dict[str, Any]) -> dict[str, Any]:
    return dict(package.get("devDependencies") or {}) | dict(package.get("dependencies") or {})


def detect(root: Path, files: list[str]) -> Detected:
    """A workspace whose own script only calls its packages' gets a suite for each of those."""
    package = read_package(root)
    script = _test_script(package)
    packages = {folder: read_package(root / folder) for folder in _workspace_members(root, package, files)}
    tested = {folder: member for folder, member in packages.items() if _test_script(member)}
    steps = _steps(script, package) if script else []
    builds = _preparation(package)
    unasked = ["build"] if not builds and _imports_build_output(root, package, packages, files) else []
    if not tested or any(_placeholder(step) and not re.search(_DELEGATES, step) for step in steps):
        suites, builds = _suites(package), unasked
    else:
        suites = [Suite(suite.command, folder) for folder, member in tested.items() for suite in _suites(member)]
        builds += unasked
    if builds:
        top = f" --prefix {'/'.join(['..'] * (suites[0].dir.count('/') + 1))}" if suites[0].dir else ""
        before = " && ".join(f"npm{top} run {shell_word(name)}" for name in builds)
        suites[0] = Suite(f"{before} && {suites[0].command}", suites[0].dir)
    return Detected(suites)


def _imports_build_output(root: Path, package: dict[str, Any], members: dict[str, Any], files: list[str]) -> bool:
    """Whether one of a workspace's packages uses another through files that the `build` script has written."""
    if "build" not in (package.get("scripts") or {}):
        return False
    used, tracked = {name for member in members.values() for name in dependencies(member)}, set(files)
    for folder, member in members.items():
        entries = re.findall(r'"([^"*]+\.[cm]?js)"', json.dumps([member.get("main"), member.get("exports")]))
        paths = [normpath(f"{folder}/{entry}") for entry in entries]
        if member.get("name") in used and any(path not in tracked and (root / path).exists() for path in paths):
            return True
    return False


def _test_script(package: dict[str, Any]) -> str:
    script = str((package.get("scripts") or {}).get("test", ""))
    return "" if "no test specified" in script else script


def _workspace_members(root: Path, package: dict[str, Any], files: list[str]) -> list[str]:
    patterns = package.get("workspaces") or []
    if isinstance(patterns, dict):
        patterns = patterns.get("packages") or []
    if "pnpm-workspace.yaml" in files:
        import yaml

        with suppress(yaml.YAMLError, AttributeError):
            patterns = yaml.safe_load(read_text(root / "pnpm-workspace.yaml")).get("packages") or []

    def fits(folder: str, pattern: str) -> bool:
        pattern = pattern.removeprefix("./").rstrip("/")
        return fnmatchcase(folder, pattern) and ("**" in pattern or folder.count("/") == pattern.count("/"))

    wanted = [str(pattern) for pattern in patterns if not str(pattern).startswith("!")]
    unwanted = [str(pattern)[1:] for pattern in patterns if str(pattern).startswith("!")]
    folders = [dirname(path) for path in files if path.endswith("/package.json")]
    return [
        folder
        for folder in folders
        if any(fits(folder, pattern) for pattern in wanted) and not any(fits(folder, pattern) for pattern in unwanted)
    ]


def _preparation(package: dict[str, Any]) -> list[str]:
    """The scripts that a workspace's root runs before its packages' tests."""
    scripts = package.get("scripts") or {}
    called = [re.fullmatch(_CALL, step.strip()) for step in _test_script(package).split("&&")[:-1]]
    names = ["pretest", *(call[1] for call in called if call)]
    return [name for name in names if name in scripts and _steps(f"npm run {name}", package)]


def _suites(package: dict[str, Any]) -> list[Suite]:
    scripts, script = package.get("scripts") or {}, _test_script(package)
    if not script:
        known = (name for name in ("vitest", "jest", "mocha") if name in dependencies(package))
        return [Suite(_with_placeholder(next(known, "node --test")))]
    written = [step.strip() for name in ("pretest", "test") for step in str(scripts.get(name, "")).split("&&")]
    steps = _steps("npm run test", package)
    runners = [step for step in steps if _placeholder(step)]
    # npm puts further words at the end of the script, so it runs whole if the runner comes last and takes them there.
    takes_words = runners == written[-1:] and _placeholder(runners[0]) != "node"
    stops_or_waits = re.search(r"--watch|--bail", script) or "posttest" in scripts
    if takes_words and not stops_or_waits and not _lints(package):
        return [Suite(f"npm test -- {{{_placeholder(runners[0])}}}")]
    if not runners or any(re.search(r"[|;]|^(?:cd|export) ", step) for step in steps):
        return [Suite("npm test")]
    suites, before = [], []
    for step in steps:
        before.append(_with_placeholder(step))
        if _placeholder(step):
            suites.append(Suite(" && ".join(before)))
            before = []
    return [*suites, *map(Suite, before)]


def _steps(script: str, package: dict[str, Any], keep_lint: bool = False, depth: int = 0) -> list[str]:
    """The commands that a script chains with `&&`, through the scripts that it calls and their `pre` scripts.

    Linting is left out. It has a check of its own, which tolerates old faults.
    """
    scripts = package.get("scripts") or {}
    steps = []
    for step in filter(None, map(str.strip, script.split("&&"))):
        call = re.fullmatch(_CALL, step)
        name = call[1] if call and call[1] in scripts and depth < 5 else ""
        if not keep_lint and re.search(_LINTER, name or step.split()[0]):
            continue
        if not name:
            steps.append(step)
            continue
        inner = _steps(f"{scripts.get(f'pre{name}', '')} && {scripts[name]}", package, keep_lint, depth + 1)
        is_only_preparation = inner and name != "test" and not any(map(_placeholder, inner))
        steps += [f"npm run {shell_word(name)}"] if is_only_preparation and not keep_lint else inner
    return steps


def _lints(package: dict[str, Any]) -> bool:
    return any(re.search(_LINTER, step.split()[0]) for step in _steps("npm run test", package, keep_lint=True))


def _placeholder(step: str) -> str | None:
    if re.search(r"\bnode\b.* --test(?!\S)|\btsx --test(?!\S)", step):
        return "node"
    found = re.search(r"(?:^|[\s/])_?(vitest|jest|mocha)(?:\.[cm]?js)?(?!\S)", step)
    return found[1] if found else None


def _with_placeholder(step: str) -> str:
    step = re.sub(rf"^((?:\w+=\S+ )*)(?!{_RUNS_AS_IT_IS})", r"\1npx --no-install ", step)
    placeholder = _placeholder(step)
    if placeholder == "node":
        step = re.sub(r" --test-reporter(?:-destination)?[= ]\S+", "", step)
        return re.sub(r" --test(?!\S)", " --test {node}", step, count=1)
    if not placeholder:
        return step
    step = re.sub(r" --watch\w*(?:=\S+)?", "", step)
    if placeholder == "vitest":
        step = re.sub(r"\bvitest(?: run| watch)?(?!\S)", "vitest run", step, count=1)
    return f"{step} {{{placeholder}}}"


def _steering_keys(text: str) -> object:
    package = json.loads(text or "{}")
    entries = package | package.get("scripts", {})
    return {key: value for key, value in entries.items() if re.search("test|jest|mocha", key)}


SETTINGS: dict[str, Callable[[str], object]] = {"package.json": _steering_keys, "package-lock.json": nothing}
