"""What a copy or a worktree is lent, so that the tests run there as in the checkout, but on its own code."""

import os
import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cache
from itertools import accumulate, islice
from pathlib import Path

from isdlc.project import git
from isdlc.project.content import PACKAGED
from isdlc.project.files import MEGABYTE
from isdlc.project.kinds import is_source, stem_of
from isdlc.project.layout import HOME
from isdlc.project.uncommitted import ignored, uncommitted
from isdlc.project.worktrees import checkout_of, is_linked, same_project_elsewhere
from isdlc.runners.files import TestFiles, is_by_product

_MOST_FILES_COPIED = 5000
_MOST_BYTES_COPIED = 100 * MEGABYTE
_OUTPUT_FOLDERS = ("dist", "build", "out", "lib", "esm", "cjs", "coverage", ".next", ".nuxt", ".output", ".turbo")
_COMPILED = (".so", ".pyd", ".node", ".wasm", ".class")
_PACKAGE_CACHES = (".cache", ".vite", ".vite-temp", ".vitest", ".tmp")  # in node_modules, and written by every run


def local_files(top: Path) -> list[str]:
    """What git does not hold and a run may need: all that it ignores, and untracked files other than code and tests."""
    tests, is_an_environment = TestFiles(), cache(lambda folder: is_environment(top / folder))

    def whole(path: str) -> str:
        """An environment is lent in one piece, even if git lists its files, as when it has its own ignore file."""
        folders = accumulate(f"{part}/" for part in path.split("/")[:-1])
        return next(filter(is_an_environment, folders), path)

    untracked = dict.fromkeys(map(whole, uncommitted(top).untracked))
    others = (path for path in untracked if is_an_environment(path) or not (is_source(path) or path in tests))
    paths = dict.fromkeys([*map(whole, ignored(top)), *others])
    worktrees = same_project_elsewhere(top)
    return [path for path in paths if not any(folder.is_relative_to(top.resolve() / path) for folder in worktrees)]


def lend(top: Path, copy: Path, paths: Iterable[str]) -> list[str]:
    """Give a copy or a worktree these files of the checkout, where it has none of its own. Returns those it gave."""
    given = []
    for path in dict.fromkeys(name.rstrip("/") for name in paths):
        original, target = top / path, copy / path
        if os.path.lexists(original) and not os.path.lexists(target) and is_worth_lending(original, path):
            with suppress(OSError):  # Windows may refuse a link, and the tests then show what is missing
                target.parent.mkdir(parents=True, exist_ok=True)
                _lend(top, copy, original, target)
                given.append(path)
    return given


def is_worth_lending(original: Path, path: str) -> bool:
    """Caches and Cargo's output are made afresh. A package's metadata is not."""
    if is_environment(original) or original.name.endswith(".egg-info"):
        return True
    return not (is_by_product(path) or original.name == "target" or f"/{HOME}/" in f"/{path}/")


def is_environment(folder: Path) -> bool:
    return folder.name == "node_modules" or os.path.exists(folder / "pyvenv.cfg")


def _lend(top: Path, copy: Path, original: Path, target: Path) -> None:
    """Copied where that is cheap, so that no run can write to the user's."""
    if original.name == "node_modules":
        _mirror_packages(top, copy, original, target)
    elif original.is_symlink():
        target.symlink_to(_in_copy(top, copy, original), original.is_dir())
    elif not is_environment(original) and _is_small(original):
        if original.is_dir():
            shutil.copytree(original, target, symlinks=True)
        else:
            shutil.copy2(original, target)
    elif original.name not in _OUTPUT_FOLDERS:  # a build in the copy would write through a link
        target.symlink_to(original, original.is_dir())


def _is_small(original: Path) -> bool:
    files = list(islice(original.rglob("*"), _MOST_FILES_COPIED)) if original.is_dir() else [original]
    return len(files) < _MOST_FILES_COPIED and sum(file.lstat().st_size for file in files) <= _MOST_BYTES_COPIED


def _mirror_packages(top: Path, copy: Path, original: Path, target: Path) -> None:
    """A folder of links to the installed packages, in which a workspace's own packages lead into the copy."""
    target.mkdir()
    for entry in original.iterdir():
        if entry.name in _PACKAGE_CACHES:
            continue
        if entry.is_symlink():
            (target / entry.name).symlink_to(_in_copy(top, copy, entry), entry.is_dir())
        elif entry.is_dir() and (entry.name.startswith("@") or entry.name == ".bin"):
            _mirror_packages(top, copy, entry, target / entry.name)
        elif entry.is_dir():
            (target / entry.name).symlink_to(entry, True)
        else:
            shutil.copy2(entry, target / entry.name)


def _in_copy(top: Path, copy: Path, link: Path) -> Path:
    """Where a link should lead in the copy."""
    destination, real_top = link.resolve(), top.resolve()
    if not destination.is_relative_to(real_top) or "node_modules" in destination.relative_to(real_top).parts:
        return destination
    return copy / destination.relative_to(real_top)


def build_output(top: Path, lent: Collection[str]) -> dict[str, set[str]]:
    """The lent files and folders that hold code, other than environments, each with the stems of its files."""
    found = {}
    for path in lent:
        original = top / path
        if is_worth_lending(original, path.rstrip("/")) and not is_environment(original):
            files = islice(original.rglob("*"), _MOST_FILES_COPIED) if original.is_dir() else [original]
            if stems := {stem_of(file.name) for file in files if is_source(file.name) or file.suffix in _COMPILED}:
                found[path] = stems
    return found


def environment_for(copy: Path, top: Path) -> dict[str, str]:
    """Variables under which tools use the copy, and leave the environments that it borrows as they are."""
    checkouts = [top, *same_project_elsewhere(top)]
    manifests = git.split(git.git(copy, "ls-files", "-z", "--", "*/pyproject.toml", "*/setup.py"))
    tests = TestFiles()
    projects = [copy, *((copy / path).parent for path in manifests if path not in tests)]
    sources = [folder / "src" for folder in projects if not (folder / "src/__init__.py").exists()]
    return {
        "PYTHONPATH": os.pathsep.join(filter(None, [str(PACKAGED / "redirect"), os.environ.get("PYTHONPATH")])),
        "ISDLC_COPY": str(copy.resolve()),
        "ISDLC_CHECKOUTS": os.pathsep.join(str(checkout.resolve()) for checkout in checkouts),
        "ISDLC_PACKAGES": os.pathsep.join(map(str, [*sources, *projects])),
        # uv would install the copy into the user's own environment, and pnpm would install all over again.
        "UV_NO_SYNC": "1",
        "pnpm_config_verify_deps_before_run": "false",
    }


def environment_in_place(root: Path) -> dict[str, str]:
    """A worktree borrows the main checkout's environments just as a copy does."""
    top = checkout_of(root)
    if not (top and is_linked(root)):
        return {}
    environment = environment_for(top, top)
    if not (top / ".venv").is_symlink():
        del environment["UV_NO_SYNC"]
    return environment
