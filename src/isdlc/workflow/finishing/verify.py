"""`verify`: the gates once more, from git alone, with no model and nothing that the build left on its machine."""

import tempfile
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.resolve import resolve
from isdlc.gates.artifacts.strategy import strategy_of
from isdlc.gates.blocker import Blocker
from isdlc.gates.record import Checkpoints
from isdlc.gates.runs.ledger import Ledger
from isdlc.gates.subject import Unreadable
from isdlc.gates.trees.tree import Trees
from isdlc.gates.work import Work
from isdlc.phases.definition import Workflow, load_workflow
from isdlc.phases.gate import subject_of
from isdlc.project import git
from isdlc.project.config import Config, load_config
from isdlc.project.constitution import Article, load_articles
from isdlc.project.errors import Refusal
from isdlc.project.files import write_atomic
from isdlc.project.layout import CONFIG, CONSTITUTION, EVIDENCE, HOME, ITEMS, META, Project
from isdlc.project.text import some
from isdlc.workflow.advancing.gate import check_phases, out_of_phase
from isdlc.workflow.finishing.evidence import Evidence, read_evidence, traces


class Verified(NamedTuple):
    items: list[str]
    base: str
    blockers: list[Blocker]
    notes: list[str]


def verify(project: Project, query: str | None, base_ref: str | None) -> Verified:
    catalog = Catalog(project)
    base = _base(project, base_ref)
    slugs = [str(resolve(catalog, query).slug)] if query else _built_since(catalog, base)
    if not slugs:
        raise Refusal("ERR-VERIFY-001", "No item was built on this branch.", "Name the item, or give --base.")
    result = Verified(slugs, base or "", [], [])
    for slug in slugs:
        try:
            evidence = read_evidence(project, slug)
        except (OSError, msgspec.DecodeError) as error:
            result.blockers.append(
                Blocker("evidence-missing", f"{slug} has no readable {EVIDENCE}: {error}.", "Restore it with git.")
            )
            continue
        if not base:
            base = git.commit_of(project.root, evidence.base_commit)
            result.notes.append("The base is the one that the evidence names. Give --base so as not to trust that.")
        if not base:
            raise Refusal("ERR-VERIFY-002", "The base commit is not in this clone.", "Fetch it, or give --base.")
        # Of several builds on one branch, each is checked where it ended, and the last against the tree as it is.
        end = None if slug == slugs[-1] else _last_commit(project, slug)
        _verify_item(project, slug, evidence, (result.base or base, base, end), result)
        result, base = result._replace(base=result.base or base), end
    return result


def _verify_item(
    project: Project, slug: str, evidence: Evidence, commits: tuple[str, str, str | None], result: Verified
) -> None:
    trusted, start, end = commits
    trees, again = Trees(project.root), f"On {evidence.branch}, {evidence.how_to_prove_again}."
    base = trees.of_commit(start)
    untracked = git.split(git.git(project.root, "ls-files", "-z", *git.untracked_options(project.root)))
    marks = replace(Checkpoints.at(base, untracked), waivers=evidence.waivers)
    with tempfile.TemporaryDirectory(prefix="isdlc-") as folder:
        settings, articles, workflow = _rules_at(project, trusted, evidence.type, Path(folder), result.notes)
        workflow = evidence.trimmed(workflow)
        work = Work(project, settings, marks, Ledger(Path(folder) / "results"), end and trees.of_commit(end))
        if work.tree != evidence.tree:
            known = git.commit_of(project.root, evidence.commit)
            edited = some(trees.changes(trees.of_commit(known), work.tree)) if known else ""
            message = (
                f"The code is not the tree that was tested and reviewed for {slug}. {edited and f'Changed: {edited}.'}"
            )
            result.blockers.append(Blocker("evidence-stale", message.strip(), again))
        if fault := work.baseline.fault:
            fix = "Install what the tests need. This says nothing about the evidence."
            raise Refusal("ERR-VERIFY-003", f"The tests do not run here, even on the base. {fault.message}", fix)
        subject = subject_of(project, slug, workflow, work, articles)
        try:
            marks.declared = strategy_of(subject).declared
        except Unreadable as unreadable:
            result.blockers.append(unreadable.blocker)
            return
        marks.red = work.tests_on_old_code if subject.has("red") else None
        blockers = out_of_phase(workflow.phases, work) or check_phases(subject, workflow.phases).blockers
        if not blockers and traces(subject) != evidence.criteria:
            message = f"The criteria and tests in {subject.path(EVIDENCE)} are not what the tree gives."
            blockers = [Blocker("evidence-false", message, again)]
    result.blockers.extend(blockers)
    result.notes.extend(f"Unverifiable, and taken from the evidence: {waiver}" for waiver in evidence.waivers)
    result.notes.extend(subject.attention)


def _rules_at(
    project: Project, commit: str, kind: str, folder: Path, notes: list[str]
) -> tuple[Config, list[Article], Workflow]:
    """From the base, where the branch under test could not have changed them."""
    for root in filter(None, (project.top, project.root)):
        wanted = (CONSTITUTION, CONFIG, f"{HOME}/workflows", f"{HOME}/briefs")[: None if root == project.root else 1]
        for name in git.split(git.git(root, "ls-tree", "-r", "-z", "--name-only", commit, "--", *wanted)):
            write_atomic(folder / name, git.stored_text(root, f"{commit}:./{name}") or "")
    then = Project(folder)
    if not (folder / CONFIG).exists():
        notes.append(f"The base has no {CONFIG}, so this branch's own settings were used.")
        then = project
    elif git.ask(project.root, "diff", "--quiet", commit, "--", CONFIG) is None:
        notes.append(f"This branch changes {CONFIG}, and the base's was used. Land such a change on the base first.")
    return load_config(then), load_articles(then), load_workflow(then, kind)


def _base(project: Project, ref: str | None) -> str | None:
    head = git.git(project.root, "rev-parse", "HEAD")
    for candidate in (
        [ref, f"origin/{ref}"] if ref else ["origin/HEAD", "origin/main", "origin/master", "main", "master"]
    ):
        commit = git.commit_of(project.root, candidate)
        if (joined := commit and git.ask(project.root, "merge-base", "HEAD", commit)) and (ref or joined != head):
            return joined
    if ref:
        raise Refusal("ERR-VERIFY-002", f"{ref} is not in this clone's history.", "Fetch it, without --depth.")
    return None


def _built_since(catalog: Catalog, base: str | None) -> list[str]:
    """Oldest first. An item that says it was built counts even if its evidence has been removed."""
    span = [f"{base}..HEAD"] if base else ["-1", "HEAD"]
    own = (f":(glob){ITEMS}/*/{name}" for name in (EVIDENCE, META))
    listing = git.git(catalog.project.root, "log", "-z", "--format=", "--name-only", "--relative", *span, "--", *own)
    paths = [path.split("/") for path in git.split(listing)]
    proven = dict.fromkeys(parts[2] for parts in paths if parts[3] == EVIDENCE)
    claimed = dict.fromkeys(parts[2] for parts in paths if parts[2] not in proven and parts[2] in catalog.folders)
    done = [slug for slug in claimed if catalog.of(slug).meta.table("build").get("status") == "done"]
    fresh = [
        slug
        for slug in done
        if not base or not git.ask(catalog.project.root, "cat-file", "-s", f"{base}:./{ITEMS}/{slug}/{EVIDENCE}")
    ]
    return [*fresh, *reversed(proven)]


def _last_commit(project: Project, slug: str) -> str:
    return git.git(project.root, "log", "-1", "--format=%H", "--", f":(literal){ITEMS}/{slug}/{EVIDENCE}")
