"""Makes a build's commits through `git commit`, so that the team's hooks and signing apply."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from isdlc.gates.blocker import NOT_YOURS
from isdlc.project import git
from isdlc.project.errors import Refusal
from isdlc.project.layout import CONFIG, ITEMS, Project
from isdlc.project.stamps import content_digest
from isdlc.project.text import some
from isdlc.project.trees import Trees
from isdlc.project.uncommitted import uncommitted
from isdlc.workflow.commit.messages import CONVENTIONAL, PLAIN, Topic, compose, template_for

HOOK_TRIES = 3  # a formatter rewrites files once, and a second formatter may rewrite them again
_REFUSED = (
    f"Mend that, and run `isdlc advance`. {NOT_YOURS} For a message that a hook refuses, set build.commit_message in "
    f"{CONFIG}. If a hook only objects to the files in {ITEMS}, exclude that folder in the hook's settings."
)


class Committer:
    def __init__(self, project: Project, topic: Topic, body: list[str], watched: Collection[str]) -> None:
        """`watched` are the files that a formatter among the hooks may rewrite."""
        self._project = project
        self._root = project.root
        self._topic = topic
        self._body = body
        self._watched = watched

    def commit(self, stage: Callable[[], None], may_add: Callable[[str], bool] = lambda _: False) -> bool:
        """Commit just what `stage` stages. False if a hook rewrote files, whether or not it let the commit be made.

        `may_add` says which further paths a hook may stage.
        """
        self._project.tell("committing")
        with self._own_index():
            stage()
            staged = self._differing("diff-index", "--cached", "HEAD")
            if not staged:
                return True
            parent = git.git(self._root, "rev-parse", "HEAD")
            before = self._digests()
            if not self._run_git_commit(before):
                return False
            added = self._differing("diff-tree", "-r", parent, "HEAD") - staged
            if unwanted := sorted(path for path in added if not may_add(path)):
                git.git(self._root, "reset", "--quiet", parent)
                message = f"A commit hook added {some(unwanted)}, which is not the work, so the commit was taken back."
                raise Refusal(
                    "ERR-BUILD-008", message, "Have the hook stage only what it rewrites, and run `isdlc advance`."
                )
        return self._digests() == before

    def _run_git_commit(self, before: list[str]) -> bool:
        refusals = []
        for template in self._templates():
            message = compose(self._project, template, self._topic, self._body)
            try:
                git.git(self._root, "commit", "--quiet", "--cleanup=whitespace", "--file=-", stdin=message)
                return True
            except Refusal as refusal:
                if self._digests() != before:
                    return False
                refusals.append(refusal)
        raise Refusal("ERR-BUILD-008", refusals[0].message, _REFUSED)

    def _templates(self) -> list[str]:
        """A hook of the team's own may want Conventional Commits although nothing else shows it."""
        template = template_for(self._project)
        hook = self._root / git.git(self._root, "rev-parse", "--git-path", "hooks/commit-msg")
        return [PLAIN, CONVENTIONAL] if template == PLAIN and hook.exists() else [template]

    def _digests(self) -> list[str]:
        return [content_digest(self._root / path) for path in self._watched]

    def _differing(self, command: str, *trees: str) -> set[str]:
        prefix = Trees(self._root).prefix
        listing = git.git(self._root, command, "-z", "--name-only", "--no-renames", "--ignore-submodules=none", *trees)
        return {path.removeprefix(prefix) for path in git.split(listing)}

    @contextmanager
    def _own_index(self) -> Iterator[None]:
        """Whatever else is staged must not come along. A staged version that is not on disk too is put back."""
        now, trees = uncommitted(self._root, with_items=True), Trees(self._root)
        changes = {trees.prefix + path: letters for path, letters in now.changed.items()} | now.beyond
        staged = [path for path, letters in changes.items() if letters[0] != " " or letters == " A"]
        only_staged = [path for path in staged if " " not in changes[path]]
        entries = git.split(git.git(trees.top, "ls-files", "-z", "--stage")) if only_staged else []
        git.for_paths(trees.top, staged, "reset", "--quiet", "HEAD")
        try:
            yield
        finally:
            theirs = set(only_staged) - {trees.prefix + path for path in self._watched}
            kept = [entry for entry in entries if entry.partition("\t")[2] in theirs]
            if kept:
                git.git(trees.top, "update-index", "-z", "--index-info", stdin=git.joined(kept))


def unstable_hook() -> Refusal:
    message = "A commit hook keeps changing files, so no commit is the tree that was tested."
    return Refusal("ERR-BUILD-008", message, "Make the hook stable, and run `isdlc advance`.")
