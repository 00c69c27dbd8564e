"""`merge`: the base moves only after the evidence has held, and the tests have passed on the merged result."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.planning import waiting_on
from isdlc.delivery import worktree
from isdlc.delivery.finished import require_finished, slug_of
from isdlc.delivery.landing import move_base, update_checkout
from isdlc.delivery.rules import Rules, rules_at
from isdlc.delivery.trial import AS_IT_WAS, Trial, merge_commit, try_merged, way_past_a_clash
from isdlc.delivery.verify import Span, Verified, Verifier, built_between
from isdlc.phases.answer import Answer
from isdlc.project import git
from isdlc.project.config import load_config
from isdlc.project.errors import Refusal
from isdlc.project.files import write_atomic
from isdlc.project.layout import CACHE, Project
from isdlc.project.locks import locked
from isdlc.project.quoting import shell_word
from isdlc.project.text import some
from isdlc.project.worktrees import checkout_of, same_project_elsewhere
from isdlc.proof.storage import Storage
from isdlc.workflow.branches.finished import Finished, finished_build, finished_builds, merged_into
from isdlc.workflow.branches.upstream import fork_point
from isdlc.workflow.evidence.record import Evidence
from isdlc.workflow.finish import results_of
from isdlc.workflow.state import load_state, noting

_LANDING = f"{CACHE}/landing"  # has a file for each item from just before its base moves until all is tidied


def merge(project: Project, query: str) -> Answer:
    with locked(project, "merge", wait=None):
        slug = query if query in half_merged(project) else slug_of(project, query)
        marker = project.root / _LANDING / slug
        build = finished_build(project, slug) if marker.exists() else None
        notes: list[str] = []
        if build and merged_into(project, build):
            summary = f"{build.evidence.id} was merged into {build.evidence.base_branch} before the interruption."
        else:
            build = require_finished(project, slug)
            evidence, base = build.evidence, build.evidence.base_branch
            _require_earlier_merged(project, slug, base)
            old = git.commit_of(project.root, f"refs/heads/{base}")
            if not old:
                raise Refusal("ERR-MERGE-001", f"There is no branch {base} here.", f"Run `git branch {base} COMMIT`.")
            new = merge_commit(project, build, old)
            with tempfile.TemporaryDirectory(prefix="isdlc-") as folder:
                rules = rules_at(project, old, build.tip, Path(folder, "rules"))
                trial = try_merged(project, rules.settings, old, new, evidence)
                if trial.blockers:
                    return _failed_trial(evidence, trial, rules)
                verified = _verify(project, build, rules, old, Path(folder, "results"))
            notes = [*rules.notes, *verified.notes]
            if verified.blockers:
                summary = f"The evidence for {slug} does not hold. {AS_IT_WAS}"
                step = "mend that, and merge again"
                return Answer(
                    item=slug, state="blocked", summary=summary, blockers=verified.blockers, notes=notes, next=step
                )
            write_atomic(marker, "")
            move_base(project, slug, base, old, new)
            outcome = "the tests pass"
            if trial.tolerated:
                outcome = f"nothing new fails. Failing there already: {some(trial.tolerated, 5)}"
            summary = f"Merged {evidence.id} into {base}, where {outcome}."
        notes += _tidy(project, build)
        if load_config(project).build.close_tickets:
            notes += _close_ticket(project, slug)
        marker.unlink()
    base = build.evidence.base_branch
    return Answer(item=slug, state="done", summary=summary, notes=notes, branch=base, next="push when you are ready")


def half_merged(project: Project) -> list[str]:
    """The items whose merge was interrupted."""
    return sorted(file.name for file in (project.root / _LANDING).glob("[!.]*"))


def _failed_trial(evidence: Evidence, trial: Trial, rules: Rules) -> Answer:
    base = evidence.base_branch
    summary = f"The tests fail once {evidence.id} is merged into {base}. {AS_IT_WAS}"
    step, notes = way_past_a_clash(evidence), list(rules.notes)
    if any(blocker.code != "test-failing" for blocker in trial.blockers):
        summary = f"The tests do not run on {evidence.id} merged into {base}. {AS_IT_WAS}"
        step = "mend that, and merge again"
    if rules.settings.all_suites != evidence.suites:
        notes.append(f"It was built with another test command. The one committed on {base} decides.")
    return Answer(item=evidence.item, state="blocked", summary=summary, blockers=trial.blockers, notes=notes, next=step)


def _verify(project: Project, build: Finished, rules: Rules, base: str, scratch: Path) -> Verified:
    """Results that this machine saw during the build are not produced again."""
    slug = build.evidence.item
    start = fork_point(project, build.evidence.base_branch, build.tip) or base
    kept = (results_of(root, slug) for root in (project.root, *same_project_elsewhere(project.root)))
    storage = Storage(next(filter(Path.is_dir, kept), scratch))
    slugs = [*(other for other in built_between(project, start, build.tip) if other != slug), slug]
    return Verifier(project, rules, storage, is_checked_out=False).verify(slugs, Span(base, start, build.tip))


def _require_earlier_merged(project: Project, slug: str, base: str) -> None:
    """Its branch may be stacked on those that it depends on or began on, which would come in unasked."""
    catalog = Catalog(project)
    needed = waiting_on(catalog, catalog.of(slug)) if slug in catalog.folders else []
    waiting = finished_builds(project)
    if first := [name for name, build in waiting.items() if name in needed or build.evidence.branch == base]:
        raise Refusal("ERR-MERGE-003", f"{slug} depends on {some(first)}.", f"Run `isdlc merge {first[0]}` first.")


def _tidy(project: Project, build: Finished) -> list[str]:
    """Each step can be repeated, and none loses anything."""
    evidence = build.evidence
    shutil.rmtree(results_of(project.root, evidence.item), ignore_errors=True)
    with suppress(Refusal):  # a build that is running here holds the state, and `status` can find out for itself
        if evidence.item in load_state(project).finished:
            with noting(project) as state:
                state.finished.remove(evidence.item)
                state.last_branch = "" if state.last_finished == evidence.item else state.last_branch
    if git.current_branch(project.root) == evidence.branch and not load_state(project).active_workflow:
        if worktree.is_ours(project):  # removing it would leave the user's shell in no folder
            worktree.return_what_was_lent(project)
            here = shell_word(str(checkout_of(project.root)))
            return [f"You are in its worktree, so that was kept. To remove it, run `git worktree remove {here}`."]
        return _switch_to_base(project, build) + worktree.remove(project, evidence.item)
    return worktree.remove(project, evidence.item)


def _switch_to_base(project: Project, build: Finished) -> list[str]:
    base = build.evidence.base_branch
    if any(git.current_branch(root) == base for root in same_project_elsewhere(project.root)):
        return []
    try:
        with locked(project, "backlog"):
            update_checkout(project, build.tip, f"refs/heads/{base}", {})
    except Refusal as refusal:
        if refusal.code != "ERR-MERGE-005":
            raise
        return [f"You are still on {build.evidence.branch}, since {base} changes files that you have edited."]
    if git.ask(project.root, "switch", "--quiet", "--no-overwrite-ignore", base) is None:
        return [f"You are still on {build.evidence.branch}. Run `git switch {base}`."]
    return []


def _close_ticket(project: Project, slug: str) -> list[str]:
    from isdlc.trackers.sync import sync

    if Catalog(project).of(slug).source == "manual":
        return []
    try:
        done = sync(project, slug, push=True, status="")
    except Refusal as refusal:
        return [f"Its ticket was not closed. {refusal.in_full}"]
    return [*(f"Closed {ticket}." for ticket in done.closed), *done.problems]
