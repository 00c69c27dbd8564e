"""The tree that evidence names. Stored evidence holds its hash, so the way it is made can never change the result."""

import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from support.repo import Repo

from isdlc.project.trees import Trees
from isdlc.project.uncommitted import uncommitted

OURS = ["BACKLOG.md", ".isdlc/config.toml", "docs/isdlc/constitution.md", "docs/requirements/a/draft.md"]
THEIRS = ["app.py", "docs/guide\té.md", "docs/requirements/README.md", "lib/BACKLOG.md", "lib/docs/requirements/a/b.md"]


@settings(max_examples=25)
@given(st.sampled_from(["", "apps/[one] */"]), st.sets(st.sampled_from(OURS)), st.sets(st.sampled_from(THEIRS)))
def test_a_tree_is_the_project_less_our_documents(prefix, ours, theirs):
    with tempfile.TemporaryDirectory() as folder:
        repo = Repo(Path(folder).resolve())
        repo.git("init")
        repo.git("commit", "--allow-empty", "--message", "start")
        repo.git("read-tree", "HEAD")
        (repo.root / prefix).mkdir(parents=True, exist_ok=True)
        for name in theirs:
            repo.write(prefix + name, name)
        for name in ours:
            repo.write(prefix + name, name)
        trees = Trees(repo.root / prefix)
        now = uncommitted(trees.root)
        untracked = trees.snapshot(now, set(now.paths) - set(OURS))
        for name in theirs:
            repo.git("add", f":(literal){prefix}{name}")
        expected = repo.git("write-tree")
        repo.commit("all", "--allow-empty")
        assert untracked == trees.snapshot(uncommitted(trees.root), ()) == trees.of_commit("HEAD") == expected
