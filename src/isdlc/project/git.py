"""The git program."""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from isdlc.project.errors import Refusal
from isdlc.project.layout import ITEMS
from isdlc.project.worktrees import prefix_of

# Set when we run inside a git hook, and they would point us at another repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")
_BATCH = 100
_SANDBOXED = "isdlc writes to .git. In a sandbox, ask the user to allow that, or use the tools of `isdlc mcp`."


def clean_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _INHERITED}


def git(root: Path, *args: str, stdin: str = "", index: Path | None = None) -> str:
    return _output(root, *args, stdin=stdin, index=index).removesuffix("\n")


def _output(root: Path, *args: str, stdin: str = "", index: Path | None = None) -> str:
    environment = clean_environment() | ({"GIT_INDEX_FILE": str(index)} if index else {})
    try:
        done = subprocess.run(["git", *args], cwd=root, env=environment, input=os.fsencode(stdin), capture_output=True)
    except FileNotFoundError:
        raise Refusal("ERR-GIT-001", "git is not on the PATH.", "Install git and try again.") from None
    if done.returncode:
        said = (done.stdout + done.stderr).decode("utf-8", "replace").strip()[-2000:]
        fix = _SANDBOXED if "Read-only file system" in said else "Mend that, and repeat the command."
        verb = next((word for word in args if word[0] != "-" and "=" not in word), "")
        raise Refusal("ERR-GIT-002", f"git {verb} failed:\n{said}", fix)
    return done.stdout.decode("utf-8", "surrogateescape")


def ask(root: Path, *args: str) -> str | None:
    """Git's answer, or None where it has none."""
    try:
        return git(root, *args)
    except Refusal:
        return None


def split(listing: str) -> list[str]:
    """The entries of a `-z` listing."""
    return listing.split("\0")[:-1]


def joined(entries: Iterable[str]) -> str:
    return "".join(f"{entry}\0" for entry in entries)


def for_paths(root: Path, paths: Iterable[str], *command: str, index: Path | None = None) -> None:
    """Run a command on any number of paths, each taken literally. With none it does nothing, not everything."""
    if listing := joined(f":(literal){path}" for path in paths):
        git(root, *command, "--pathspec-from-file=-", "--pathspec-file-nul", stdin=listing, index=index)


def untracked_options(root: Path) -> tuple[str, ...]:
    """For `ls-files`: what is neither tracked nor ignored, without a walk through every item's folder."""
    folder = re.sub(r"[*?[\\]", r"\\\g<0>", prefix_of(root))
    return "--others", "--exclude-standard", f"--exclude=/{folder}{ITEMS}/*/"


def short_head(root: Path) -> str:
    return ask(root, "rev-parse", "--short", "HEAD") or "unknown"


def commit_of(root: Path, ref: str) -> str | None:
    return ask(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")


def is_ancestor(root: Path, older: str, newer: str) -> bool:
    return ask(root, "merge-base", "--is-ancestor", older, newer) is not None


def committer(root: Path) -> tuple[str, str]:
    """The name and the address that a commit would carry."""
    name, _, rest = git(root, "var", "GIT_COMMITTER_IDENT").partition(" <")
    return name, rest.partition(">")[0]


def stored_text(root: Path, name: str) -> str | None:
    """A file as a commit, a tree or the index holds it, named as in `HEAD:./path`."""
    with suppress(Refusal):
        return _output(root, "cat-file", "blob", name)
    return None


def stored_texts(root: Path, blobs: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Many blobs with their texts, in few processes and little memory."""
    for start in range(0, len(blobs), _BATCH):
        names = blobs[start : start + _BATCH]
        output = _output(root, "cat-file", "--batch", stdin="".join(f"{name}\n" for name in names))
        data, at = output.encode("utf-8", "surrogateescape"), 0
        for name in names:
            header_end = data.index(b"\n", at)
            size = int(data[at:header_end].split()[2])
            yield name, data[header_end + 1 : header_end + 1 + size].decode("utf-8", "replace")
            at = header_end + size + 2


def remote_copies(root: Path, branch: str) -> list[str]:
    """The refs at which this clone last saw the branch on each remote."""
    return git(root, "for-each-ref", "--format=%(refname)", f"refs/remotes/*/{branch}").splitlines()


def current_branch(root: Path) -> str | None:
    ref = ask(root, "symbolic-ref", "--quiet", "HEAD")
    return ref and ref.removeprefix("refs/heads/")
