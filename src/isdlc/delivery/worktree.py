"""A build in a worktree of its own, leaving the user's checkout alone."""

import json
import shutil
from pathlib import Path

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.store import editing
from isdlc.delivery.lending import forget_submodules, furnish, is_lent, own_files
from isdlc.hosts.settings import install_settings, load_settings, our_hooks, without_ours
from isdlc.project import git, process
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
from isdlc.project.uncommitted import uncommitted, uncommitted_in
from isdlc.project.worktrees import checkout_of, git_folder, prefix_of, same_project_elsewhere
from isdlc.workflow.branches.readiness import merge_target, starting_point
from isdlc.workflow.options import Options
from isdlc.workflow.start import item_to_build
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
    main, prefix = _main_checkout(project), prefix_of(there.root)
    brought = _unchanged_copies(project, there)
    own = [path for path in own_files(main, folder) if not _is_disposable(there, path.removeprefix(prefix), brought)]
    if own or load_state(there).active_workflow:
        held = some(own, 5) or "a running build"
        command = f"git worktree remove --force {shell_word(str(folder))}"
        return [f"{folder} was kept, since it holds {held}. Once you have what you need, run `{command}`."]
    if git.ask(project.root, "worktree", "remove", "--force", str(folder)) is None:
        return [f"{folder} was kept, since git would not remove it."]
    forget_submodules(main)
    return []


def _main_checkout(project: Project) -> Path:
    """The top of the checkout that lends to worktrees."""
    root = next(iter(same_project_elsewhere(project.root)), project.root) if is_ours(project) else project.root
    return checkout_of(root) or root


def _is_disposable(there: Project, path: str, brought: list[str]) -> bool:
    if path == LOCAL_SETTINGS:
        return not without_ours(load_settings(there))
    return path in brought or path == STATE or path.startswith(f"{CACHE}/")


def _unchanged_copies(project: Project, there: Project) -> list[str]:
    """The documents that are still as they were brought, and that the project still has."""
    return [
        path
        for path, digest in _brought(there.root).items()
        if (there.root / path).is_file() and file_digest(there.root / path) == digest
        if project.root == there.root or (project.root / path).exists()
    ]


def return_what_was_lent(there: Project) -> None:
    """So that plain `git worktree remove` finds nothing of ours to object to."""
    main, brought = _main_checkout(there) / prefix_of(there.root), _unchanged_copies(there, there)
    for path in uncommitted(there.root, with_items=True).untracked:
        is_file = not path.endswith("/") and main != there.root
        if path in brought or (is_file and is_lent(main / path, there.root / path)):
            (there.root / path).unlink()


def as_brought(project: Project, slug: str) -> dict[str, str]:
    """A digest of each uncommitted document as it was when the worktree took its copy."""
    return _brought(project_in(project, location(project, slug)).root)


def _brought(root: Path) -> dict[str, str]:
    record = root / CACHE / _BROUGHT
    return dict(json.loads(record.read_bytes())) if record.exists() else {}


def is_ours(project: Project) -> bool:
    return (project.root / CACHE / _BROUGHT).exists()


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
    main, worktree = (checkout_of(one.root) or one.root for one in (project, there))
    furnish(main, worktree, prefix_of(project.root), with_environments=not settings.build.setup)
    if not settings.build.setup:
        return
    project.tell(f"running {settings.build.setup}")
    environment = {"ISDLC_MAIN_CHECKOUT": str(project.root)}
    done = process.run(settings.build.setup, there.root, settings.tests.timeout, environment=environment)
    if done.exit_code:
        message = f"build.setup exited {done.exit_code} in {there.root}.\n{done.tail()}"
        raise Refusal("ERR-BUILD-004", message.strip(), "Mend it, and repeat the command.")
