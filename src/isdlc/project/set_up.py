"""The files that `init` wrote. They belong on the base branch, so no build commits them."""

from pathlib import Path

from isdlc.project import git
from isdlc.project.layout import CACHE, SET_UP, STATE
from isdlc.project.managed import differs_only_by_ours, digest


def is_installed(root: Path, path: str, version: str = "HEAD") -> bool:
    """Whether a file differs from its version in a commit or tree only by what `init` put there for a host."""
    file = root / path
    if not (path.endswith((".md", ".gitignore")) and file.is_file()):
        return False
    text = file.read_bytes().decode("utf-8", "surrogateescape")
    return "<!-- isdlc:" in text and differs_only_by_ours(text, git.stored_text(root, f"{version}:./{path}"))


def set_up_digests(root: Path) -> dict[str, str]:
    """A digest of each file of settings and rules, by its path."""
    digests = {}
    for folder in SET_UP:
        for entry in sorted((root / folder).glob("*")):
            if entry == root / CACHE or entry.name.startswith(((root / STATE).stem, ".")):
                continue
            for file in filter(Path.is_file, (entry, *entry.rglob("*"))):
                digests[file.relative_to(root).as_posix()] = digest(file.read_text("utf-8", "replace"))
    return digests
