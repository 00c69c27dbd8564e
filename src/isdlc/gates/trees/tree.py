"""The working tree as a git tree: exactly what would be committed, less our own documents."""

import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from isdlc.project import git
from isdlc.project.by_products import is_by_product
from isdlc.project.layout import ITEMS, is_own_document
from isdlc.project.worktrees import prefix_of


class Trees:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.prefix = prefix_of(root)
        self._changes: dict[tuple[str, str], dict[str, str]] = {}

    @cached_property
    def _index(self) -> Path:
        return self.root / git.git(self.root, "rev-parse", "--git-path", "index")

    def unstaged(self) -> list[str]:
        """Edited, deleted and new files, but no by-products and no nested repositories."""
        return self._differing("--others", "--exclude-standard")

    def _differing(self, *untracked: str) -> list[str]:
        listing = git.split(git.git(self.root, "ls-files", "-z", "-t", "--modified", *untracked))
        return [
            line[2:]
            for line in dict.fromkeys(listing)
            if line[0] != "?" or not (line.endswith("/") or is_by_product(line[2:]))
        ]

    def uncommitted(self) -> set[str]:
        staged = git.split(git.git(self.root, "diff", "-z", "--cached", "--name-only", "--relative"))
        return {*self.unstaged(), *staged}

    def ignored(self) -> list[str]:
        listing = git.git(self.root, "ls-files", "-z", "-o", "-i", "--exclude-standard", "--directory")
        return [path for path in git.split(listing) if not is_own_document(path)]

    def work(self, left_alone: Collection[str]) -> list[str]:
        skipped = set(left_alone)
        paths = self._differing(*git.untracked_options(self.root))
        return [path for path in paths if path not in skipped and not is_own_document(path)]

    def stage(self, paths: Iterable[str], index: Path | None = None) -> None:
        if listing := git.joined(paths):
            flags = ("--add", "--remove", "--replace", "-z", "--stdin")
            git.git(self.root, "update-index", *flags, stdin=listing, index=index)

    def snapshot(self, left_alone: Collection[str]) -> str:
        with self._scratch_index() as index:
            # copy2 keeps the time by which git notices edits made within the same second.
            shutil.copy2(self._index, index)
            self.stage(self.work(left_alone), index)
            return self._code_of(git.git(self.root, "write-tree", index=index))

    def of_commit(self, commit: str) -> str:
        return self._code_of(git.git(self.root, "rev-parse", "--verify", f"{commit}^{{tree}}"))

    def changes(self, old: str, new: str) -> dict[str, str]:
        """Path to A (added), D (deleted), or M or T (modified)."""
        if old != new and (old, new) not in self._changes:
            fields = git.split(git.git(self.root, "diff-tree", "-r", "-z", "--name-status", "--relative", old, new))
            self._changes[old, new] = dict(zip(fields[1::2], fields[::2], strict=True))
        return self._changes.get((old, new), {})

    def patch(self, old: str, new: str, *options: str) -> str:
        arguments = ("diff-tree", "-r", "-p", "-M", "--relative", *options, old, new)
        return git.git(self.root, "-c", "core.quotePath=false", *arguments)

    def restore(self, tree: str, source: str, paths: Collection[str], texts: Mapping[str, str] | None = None) -> str:
        """`tree`, with these paths as `source` has them, and any given texts in place of either."""
        if not paths and not texts:
            return tree
        fields = git.split(git.git(self.root, "diff-tree", "-r", "-z", "--relative", tree, source))
        entries = []
        for header, path in zip(fields[::2], fields[1::2], strict=True):
            _, mode, _, blob, _ = header.split()
            if texts and path in texts:
                blob = git.git(self.root, "hash-object", "-w", "--stdin", stdin=texts[path] + "\n")
            if path in paths or path in (texts or ()):
                entries.append(f"{mode} {blob}\t{self.prefix}{path}")
        with self._scratch_index() as index:
            git.git(self.root, "read-tree", tree, index=index)
            git.git(self.root, "update-index", "-z", "--index-info", stdin=git.joined(entries), index=index)
            return git.git(self.root, "write-tree", index=index)

    def read(self, tree: str, path: str) -> str | None:
        return git.stored_text(self.root, f"{tree}:{self.prefix}{path}")

    def export(self, tree: str, folder: Path) -> Path:
        """Write a tree out, and return the project's root in it."""
        top = self.root.joinpath(*[".."] * self.prefix.count("/"))
        with self._scratch_index() as index:
            git.git(top, "read-tree", tree, index=index)
            git.git(top, "checkout-index", "--all", f"--prefix={folder.as_posix()}/", index=index)
        return folder / self.prefix

    def _code_of(self, tree: str) -> str:
        return self._without_ours(tree, "") or git.git(self.root, "mktree")

    def _without_ours(self, tree: str, folder: str) -> str | None:
        """None if nothing is left. Only the folders above our documents are opened, however many items there are."""
        entries = git.split(git.git(self.root, "ls-tree", "-z", "--full-tree", tree))
        kept = []
        for entry in entries:
            header, _, name = entry.partition("\t")
            mode, kind, oid = header.split()
            path = f"{folder}{name}/" if kind == "tree" else folder + name
            if kind == "tree" and f"{self.prefix}{ITEMS}/".startswith(path):
                if rest := self._without_ours(oid, path):
                    kept.append(f"{mode} {kind} {rest}\t{name}")
            elif not (path.startswith(self.prefix) and is_own_document(path.removeprefix(self.prefix))):
                kept.append(entry)
        if kept == entries:
            return tree
        return git.git(self.root, "mktree", "-z", "--missing", stdin=git.joined(kept)) if kept else None

    @contextmanager
    def _scratch_index(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="isdlc-") as folder:
            yield Path(folder) / "index"
