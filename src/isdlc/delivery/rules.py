"""The settings, constitution and workflows by which a branch is judged. The branch itself supplies none of them."""

from pathlib import Path
from typing import NamedTuple

from isdlc.hosts.drafts import draft_config
from isdlc.project import git
from isdlc.project.config import Config, load_config
from isdlc.project.constitution import Article, load_articles
from isdlc.project.errors import Refusal
from isdlc.project.files import write_atomic
from isdlc.project.layout import CONFIG, CONSTITUTION, HOME, Project
from isdlc.project.trees import Trees
from isdlc.project.uncommitted import ignored
from isdlc.project.worktrees import checkout_of
from isdlc.proof.copies import copy_of
from isdlc.proof.lending import is_environment, local_files
from isdlc.scan.stack.detect import Stack, detect

RULE_FILES = (CONSTITUTION, CONFIG, f"{HOME}/workflows", f"{HOME}/briefs")


class Rules(NamedTuple):
    project: Project  # a folder that holds nothing but them
    settings: Config
    articles: list[Article]
    notes: list[str]


def rules_at(project: Project, base: str, branch: str, folder: Path) -> Rules:
    """From the base's commit. What that lacks comes from a set-up that nobody has committed yet, or is detected."""
    notes = []
    places = [(project.top, (CONSTITUTION,))] if project.top else []
    for root, names in (*places, (project.root, RULE_FILES)):
        committed, on_branch = _listed(root, base, names), _listed(root, branch, names)
        for name in git.split(git.git(root, "ls-files", "-z", "--others", "--", *names)):
            if name not in committed and name not in on_branch:
                write_atomic(folder / name, (root / name).read_bytes())
                notes += [f"The base has no {name}, so this checkout's uncommitted one was used."] * (name == CONFIG)
        for name in committed:
            write_atomic(folder / name, git.stored_text(root, f"{base}:./{name}") or "")
    if not (folder / CONFIG).exists():
        write_atomic(folder / CONFIG, draft_config(Project(folder), stack_at(project, base)))
        notes.append(f"The base has no {CONFIG}, so the settings were detected from its files.")
    then = Project(folder)
    settings = load_config(then)
    if not settings.all_suites:
        message = "The base has no test command, and the branch that is being judged cannot supply one."
        raise Refusal("ERR-BUILD-004", message, f"Commit a {CONFIG} with tests.command on the base branch.")
    return Rules(then, settings, load_articles(then), notes)


def _listed(root: Path, commit: str, names: tuple[str, ...]) -> list[str]:
    return git.split(git.git(root, "ls-tree", "-r", "-z", "--name-only", commit, "--", *names))


def stack_at(project: Project, commit: str) -> Stack:
    """What is detected from a commit's files, with this checkout's environments."""
    trees, top = Trees(project.root), checkout_of(project.root) or project.root
    # A manifest that is new must not be taken for the commit's, so only what git ignores is lent, and environments.
    lent = [*ignored(top), *(path for path in local_files(top) if is_environment(top / path))]
    with copy_of(top, trees.of_commit(commit), lent) as copy:
        return detect(copy / trees.prefix)
