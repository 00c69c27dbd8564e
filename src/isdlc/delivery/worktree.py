"""A build in a worktree of its own, leaving the user's checkout alone."""

import json
import shutil
from pathlib import Path

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.store import editing
from isdlc.hosts.settings import install_settings, load_settings, our_hooks, without_ours
from isdlc.project import git, process
from isdlc.project.by_products import is_by_product
from isdlc.project.config import load_config
from isdlc.project.constitution import require_articles
from isdlc.project.errors import Refusal
from isdlc.project.files import write_atomic
from isdlc.project.layout import BACKLOG, CACHE, ITEMS, LOCAL_SETTINGS, STATE, Project, is_own_document
from isdlc.project.locks import locked
from isdlc.project.managed import digest
from isdlc.project.monorepo import find_project
from isdlc.project.quoting import shell_word
from isdlc.project.set_up import is_installed
from isdlc.project.text import some
from isdlc.project.uncommitted import ignored, uncommitted, uncommitted_in
from isdlc.project.worktrees import checkout_of, git_folder, prefix_of
from isdlc.scan.stack.interpreters import VIRTUAL_ENVIRONMENTS
from isdlc.workflow.starting.options import Options
from isdlc.workflow.starting.readiness import merge_target, starting_point
from isdlc.workflow.starting.start import item_to_build
from isdlc.workflow.state import load_state

_BROUGHT = "brought.json"  # in the worktree's cache; written last, so it also says that the set-up finished


def location(project: Project, slug: str) -> Path:
    """Beside the repository, where its own test runner and editor will not find it."""
    top = checkout_of(project.root) or project.root
    folder = load_config(project).build.worktrees or f"../{top.name}-worktrees"
    return (top / folder / "-".join(filter(None, [project.name, slug]))).resolve()


def project_in(project: Project, worktree: Path) -> Project:
    root = worktree / prefix_of(project.root)
    return find_project(root)._replace(root=root, tell=project.tell)


def base_for_worktrees(project: Project) -> str:
    state = load_state(project)
    if running := state.active_workflow:  # work beside a build must not stand on that build's branch
        return running.base_branch
    return merge_target(state, *starting_point(project))


def move_out(project: Project, query: str, options: Options) -> tuple[Project, str, Options]:
    """What a request to build becomes, to be made in the item's worktree."""
    require_articles(project)
    base_branch = base_for_worktrees(project)
    slug, item = item_to_build(project, query, options)
    if item.status == "building":
        raise Refusal("ERR-BUILD-002", f"{slug} is already being built here.", "Leave out --worktree.")
    return prepare(project, slug), slug, options._replace(base_branch=base_branch)


def prepare(project: Project, slug: str, start: str = "") -> Project:
    """The item's worktree, made if need be, with our uncommitted documents, the hooks and an environment."""
    starting_point(project)
    worktree = location(project, slug)
    with locked(project, "worktrees", wait=None):
        if not (worktree / ".git").exists():
            start = start or f"refs/heads/{base_for_worktrees(project)}"
            git.git(project.root, "worktree", "add", "--quiet", "--force", "--detach", str(worktree), start)
        elif not (git_folder(worktree) / "index").exists():  # git was killed before it had written the files
            (git_folder(worktree) / "index.lock").unlink(missing_ok=True)
            git.git(worktree, "reset", "--quiet", "--hard")
            git.ask(worktree, "worktree", "unlock", ".")
    there = project_in(project, worktree)
    if not (there.cache() / _BROUGHT).exists():
        # The cache may be deleted at any time, and a build's documents must not give way to older copies.
        brought = {} if (there.root / STATE).exists() else _bring_documents(project, there, slug)
        if our_hooks(load_settings(project)):
            install_settings(there)
        _set_up(project, there)
        write_atomic(there.cache() / _BROUGHT, json.dumps(brought))
    return there


def remove(project: Project, slug: str) -> list[str]:
    """Remove the item's worktree, unless it holds anything that is nowhere else. Returns a note if it does."""
    folder = location(project, slug)
    if not (folder / ".git").exists():
        return []
    there = project_in(project, folder)
    lent = _lent(project, there)
    now = uncommitted(folder, with_items=True)
    prefix = prefix_of(there.root)
    # Git itself protects modified and untracked files, but deletes ignored ones without a word.
    present = [*now.paths, *ignored(folder, with_ours=True)]
    own = [path for path in present if not _is_disposable(there, path.removeprefix(prefix), lent)]
    if own or load_state(there).active_workflow:
        held = some(own, 5) or "a running build"
        command = f"git worktree remove --force {shell_word(str(folder))}"
        return [f"{folder} was kept, since it holds {held}. Once you have what you need, run `{command}`."]
    # A submodule may have commits of its own, and without force git leaves a worktree that has one.
    force = [] if (folder / ".gitmodules").exists() else ["--force"]
    if not force:
        return_what_was_lent(project, there)
    if git.ask(project.root, "worktree", "remove", *force, str(folder)) is None:
        return [f"{folder} was kept, since git would not remove it."]
    return []


def _is_disposable(there: Project, path: str, lent: list[str]) -> bool:
    if path == LOCAL_SETTINGS:
        return not without_ours(load_settings(there))
    return path.rstrip("/") in lent or is_by_product(path) or path == STATE or path.startswith(f"{CACHE}/")


def _lent(project: Project, there: Project) -> list[str]:
    """The links to environments, and the copies that are still as they were brought, of files that we still have."""
    links = [
        link.relative_to(there.root).as_posix() for link in _environments(project, there.root) if link.is_symlink()
    ]
    copies = [
        path
        for path, digest in _brought(there.root).items()
        if (there.root / path).is_file() and file_digest(there.root / path) == digest
        if project.root == there.root or (project.root / path).exists()
    ]
    return [*links, *copies]


def return_what_was_lent(project: Project, there: Project) -> None:
    """So that plain `git worktree remove` finds nothing of ours to object to."""
    untracked = uncommitted(there.root, with_items=True).untracked
    for path in _lent(project, there):
        if path in untracked or (there.root / path).is_symlink():
            (there.root / path).unlink()


def as_brought(project: Project, slug: str) -> dict[str, str]:
    """A digest of each uncommitted document as it was when the worktree took its copy."""
    return _brought(project_in(project, location(project, slug)).root)


def _brought(root: Path) -> dict[str, str]:
    record = root / CACHE / _BROUGHT
    return dict(json.loads(record.read_bytes())) if record.exists() else {}


def is_ours(project: Project) -> bool:
    return (project.root / CACHE / _BROUGHT).exists()


def _environments(project: Project, root: Path) -> list[Path]:
    folders = dict.fromkeys(suite.dir for suite in load_config(project).all_suites)
    return [root / folder / name for folder in folders for name in (*VIRTUAL_ENVIRONMENTS, "node_modules")]


def file_digest(file: Path) -> str:
    return digest(file.read_text("utf-8", "replace"))


def _bring_documents(project: Project, there: Project, slug: str) -> dict[str, str]:
    def is_wanted(path: str) -> bool:
        if path.startswith(f"{ITEMS}/"):
            return path.startswith(f"{ITEMS}/{slug}/")
        return path != BACKLOG and (is_own_document(path) or is_installed(project.root, path))

    differing = [*uncommitted(project.root).paths, *uncommitted_in(project.root, f"{ITEMS}/{slug}/").paths]
    paths = [path for path in differing if is_wanted(path) and (project.root / path).is_file()]
    for path in paths:
        (there.root / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(project.root / path, there.root / path)
    catalog = Catalog(project)
    with editing(there) as theirs:
        if not theirs.lines_of(slug) and (entry := catalog.of(slug).entry):
            line = catalog.document.lines[entry.line]
            theirs.document.append(line.split(None, 1)[1].rstrip("\r\n"))
    return {path: file_digest(project.root / path) for path in paths}


def _set_up(project: Project, there: Project) -> None:
    settings = load_config(project)
    if not settings.build.setup:  # then it borrows the main checkout's environments
        for original, link in zip(
            _environments(project, project.root), _environments(project, there.root), strict=True
        ):
            if original.is_dir() and not link.exists():
                link.symlink_to(original, True)
        return
    project.tell(f"running {settings.build.setup}")
    environment = {"ISDLC_MAIN_CHECKOUT": str(project.root)}
    done = process.run(settings.build.setup, there.root, settings.tests.timeout, environment=environment)
    if done.exit_code:
        message = f"build.setup exited {done.exit_code} in {there.root}.\n{done.tail()}"
        raise Refusal("ERR-BUILD-004", message.strip(), "Mend it, and repeat the command.")
