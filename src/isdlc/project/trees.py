"""Versions of the project as git trees, less our own documents."""

import re
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from isdlc.project import git
from isdlc.project.layout import ITEMS, is_own_document
from isdlc.project.uncommitted import Uncommitted
from isdlc.project.worktrees import prefix_of


class Trees:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.prefix = prefix_of(root)
        self.top = root.joinpath(*[".."] * self.prefix.count("/"))
        self._made: dict[tuple[str, ...], str] = {}
        self._texts: dict[tuple[str, str], str | None] = {}
        self._files: dict[str, dict[str, str]] = {}
        self._added: dict[tuple[str, str], dict[str, dict[int, str]]] = {}
        self._changes: dict[tuple[str, str], dict[str, str]] = {}

    @cached_property
    def _index(self) -> Path:
        return self.root / git.git(self.root, "rev-parse", "--git-path", "index")

    def stage(self, paths: Iterable[str], index: Path | None = None) -> None:
        if listing := git.joined(paths):
            flags = ("--add", "--remove", "--replace", "-z", "--stdin")
            git.git(self.root, "update-index", *flags, stdin=listing, index=index)

    def snapshot(self, now: Uncommitted, taken: Collection[str]) -> str:
        """HEAD's tree, with these uncommitted paths as they are on disk."""
        with self._scratch_index() as index:
            # copy2 keeps the time by which git notices edits made within the same second.
            shutil.copy2(self._index, index)
            staged = [path for path, letters in now.changed.items() if letters[0] != " " and path not in taken]
            git.for_paths(self.root, staged, "reset", "--quiet", "HEAD", index=index)
            staged_beyond = [path for path, letters in now.beyond.items() if letters[0] != " "]
            git.for_paths(self.top, staged_beyond, "reset", "--quiet", "HEAD", index=index)
            # A file that was removed from the index and then ignored is meant to stay out.
            untracked = set(now.untracked)
            self.stage((path for path in taken if now.changed.get(path) != "D " or path in untracked), index)
            return self._code_of(git.git(self.root, "write-tree", index=index))

    def stage_tree(self, tree: str) -> None:
        """Make the index hold this tree's code, given that it holds HEAD's."""
        entries = self._entries(self.of_commit("HEAD"), tree).values()
        git.git(self.root, "update-index", "-z", "--index-info", stdin=git.joined(entries))
        git.ask(self.root, "update-index", "-q", "--refresh")

    def of_commit(self, commit: str) -> str:
        return self._code_of(git.git(self.root, "rev-parse", "--verify", f"{commit}^{{tree}}"))

    def changes(self, old: str, new: str) -> dict[str, str]:
        """Path to A (added), D (deleted), or M or T (modified)."""
        if old != new and (old, new) not in self._changes:
            options = ("-r", "-z", "--name-status", "--relative", "--ignore-submodules=none")
            fields = git.split(git.git(self.root, "diff-tree", *options, old, new))
            self._changes[old, new] = dict(zip(fields[1::2], fields[::2], strict=True))
        return self._changes.get((old, new), {})

    def patch(self, old: str, new: str, paths: Iterable[str] = (), *, context: int = 3) -> str:
        options = ("-r", "-p", "-M", "--relative", f"-U{context}")
        limits = (f":(literal){path}" for path in paths)
        return git.git(self.root, "-c", "core.quotePath=false", "diff-tree", *options, old, new, "--", *limits)

    def added_lines(self, old: str, new: str) -> dict[str, dict[int, str]]:
        """By file, each line that is new, under its number."""
        if (old, new) not in self._added:
            added = self._added[old, new] = {}
            for part in re.split(r"(?m)^diff --git ", self.patch(old, new, context=0)):
                if name := re.search(r"(?m)^\+\+\+ b/(.*?)\t?$", part):
                    lines = added[name[1]] = {}
                    for start, hunk in re.findall(r"(?m)^@@ \S+ \+(\d+)\S* @@.*((?:\n[-+\\].*)*)", part):
                        lines.update(enumerate(re.findall(r"\n\+(.*)", hunk), int(start)))
        return self._added[old, new]

    def added_words(self, old: str, new: str) -> set[str]:
        lines = (line for lines in self.added_lines(old, new).values() for line in lines.values())
        return set(re.findall(r"[\w-]+", "\n".join(lines)))

    def restore(self, tree: str, source: str, paths: Collection[str]) -> str:
        """`tree`, with these paths as `source` has them."""
        entries = self._entries(tree, source) if paths else {}
        return self.with_entries(tree, [entries[path] for path in set(paths) if path in entries])

    def read(self, tree: str, path: str) -> str | None:
        if (tree, path) not in self._texts:
            self._texts[tree, path] = git.stored_text(self.root, f"{tree}:{self.prefix}{path}") if path else None
        return self._texts[tree, path]

    def files(self, tree: str) -> dict[str, str]:
        """Each path, with its mode."""
        if tree not in self._files:
            entries = (line.partition("\t") for line in git.split(git.git(self.root, "ls-tree", "-r", "-z", tree)))
            self._files[tree] = {path: header.split()[0] for header, _, path in entries}
        return self._files[tree]

    def mentioning(self, tree: str, text: str) -> list[str]:
        """The files that hold this text."""
        listing = git.ask(self.root, "grep", "-l", "-z", "-I", "--fixed-strings", "-e", text, tree) or ""
        return [name.removeprefix(f"{tree}:") for name in git.split(listing)]

    def importing(self, tree: str, names: Collection[str]) -> list[str]:
        """The files in which one of these names is on a line that imports or extends something."""
        words = "|".join(re.sub(r"[^\w-]", ".", name) for name in names)
        pattern = rf"(import|from|require|extends)(.*[^[:alnum:]_])({words})([^[:alnum:]_]|$)"
        listing = git.ask(self.root, "grep", "-l", "-z", "-I", "-E", "-e", pattern, tree) or ""
        return [name.removeprefix(f"{tree}:") for name in git.split(listing)]

    def defining(self, tree: str, names: Collection[str]) -> list[str]:
        """The files in which one of these names follows a keyword that defines it."""
        pattern = rf"(def|function|func|fn|class|const|struct|type) (\([^)]*\) )?({'|'.join(names)})[^[:alnum:]_]"
        listing = git.ask(self.root, "grep", "-l", "-z", "-I", "-E", "-e", pattern, tree) or ""
        return [name.removeprefix(f"{tree}:") for name in git.split(listing)]

    def with_texts(self, tree: str, texts: Mapping[str, str]) -> str:
        """`tree`, with these texts for files that it has."""
        blobs = {text: git.git(self.root, "hash-object", "-w", "--stdin", stdin=text) for text in set(texts.values())}
        modes = self.files(tree) if texts else {}
        entries = [f"{modes.get(path, '100644')} {blobs[text]}\t{self.prefix}{path}" for path, text in texts.items()]
        return self.with_entries(tree, entries)

    def with_entries(self, tree: str, entries: list[str]) -> str:
        """`tree`, with these lines of an index."""
        if not entries:
            return tree
        if (key := (tree, *sorted(entries))) not in self._made:
            with self._scratch_index() as index:
                git.git(self.root, "read-tree", tree, index=index)
                git.git(self.root, "update-index", "-z", "--index-info", stdin=git.joined(entries), index=index)
                self._made[key] = git.git(self.root, "write-tree", index=index)
        return self._made[key]

    def _entries(self, tree: str, source: str) -> dict[str, str]:
        """For each path at which the trees differ, the line that gives an index the version in `source`."""
        options = ("-r", "-z", "--relative", "--ignore-submodules=none")
        fields = git.split(git.git(self.root, "diff-tree", *options, tree, source))
        entries = {}
        for header, path in zip(fields[::2], fields[1::2], strict=True):
            _, mode, _, blob, _ = header.split()
            entries[path] = f"{mode} {blob}\t{self.prefix}{path}"
        return entries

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
