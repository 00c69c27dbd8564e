"""`verify`: the gates once more, from git alone, with no model and nothing that the branch says taken on trust."""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.meta import Meta
from isdlc.backlog.resolve import resolve
from isdlc.delivery import stored
from isdlc.delivery.rules import Rules, rules_at
from isdlc.gates.artifacts.hints import for_review
from isdlc.gates.artifacts.strategy import strategy_of
from isdlc.gates.blocker import WAIVE, Blocker
from isdlc.gates.record import Checkpoints, Declarations
from isdlc.gates.subject import Subject, Unreadable
from isdlc.gates.work import Work
from isdlc.phases.definition import load_workflow
from isdlc.phases.gate import subject_of
from isdlc.project import git, records
from isdlc.project.errors import Refusal
from isdlc.project.files import read_text, write_atomic
from isdlc.project.layout import EVIDENCE, ITEMS, META, REPORT, Project, is_own_document
from isdlc.project.set_up import is_installed
from isdlc.project.text import some
from isdlc.project.trees import Trees
from isdlc.project.uncommitted import uncommitted
from isdlc.proof.executor import Checkout
from isdlc.proof.model import Order
from isdlc.proof.storage import Storage
from isdlc.proof.trial import NEW_ON_NEW, OLD_ON_OLD
from isdlc.workflow.evidence.attention import against_plan
from isdlc.workflow.evidence.collecting import findings_of, traces
from isdlc.workflow.evidence.record import Evidence
from isdlc.workflow.gate import check_phases, out_of_phase

_NO_ITEM = "Run `isdlc check`, which judges any change. For a built item, name it or give --base."


class Verified(NamedTuple):
    items: list[str]
    base: str
    blockers: list[Blocker]
    notes: list[str]


class Span(NamedTuple):
    """The commits of a branch."""

    base: str  # the newest commit of the branch that it is to be merged into
    start: str  # where it left that one
    tip: str


def verify(project: Project, query: str | None, base_ref: str | None) -> Verified:
    """Of the branch that is checked out."""
    tip = git.git(project.root, "rev-parse", "HEAD")
    span, notes = _span_to_base(project, base_ref, tip), []
    if query:
        item = resolve(Catalog(project), query, only_looking=True)
        slugs = [item.slug or item.name]
    else:
        slugs = built_between(project, span and span.start, tip)
    if not slugs:
        raise Refusal("ERR-VERIFY-001", "No item was built on this branch.", _NO_ITEM)
    if not span:
        evidence = _read_evidence(project.item_dir(slugs[0]))
        if isinstance(evidence, Blocker):
            return Verified(slugs, "", [evidence], [])
        if not (start := git.commit_of(project.root, evidence.base_commit)):
            raise Refusal("ERR-VERIFY-002", "The base commit is not in this clone.", "Fetch it, or give --base.")
        span = Span(start, start, tip)
        notes.append("The base is the one that the evidence names. Give --base so as not to trust that.")
    with tempfile.TemporaryDirectory(prefix="isdlc-") as folder:
        rules = rules_at(project, span.base, tip, Path(folder, "rules"))
        found = Verifier(project, rules, Storage(Path(folder, "results")), is_checked_out=True).verify(slugs, span)
    return found._replace(notes=[*notes, *rules.notes, *found.notes])


class Verifier:
    def __init__(self, project: Project, rules: Rules, storage: Storage, is_checked_out: bool) -> None:
        self._project = project
        self._rules = rules
        self._storage = storage
        self._is_checked_out = is_checked_out
        self._trees = Trees(project.root)
        self._notes: list[str] = []

    def verify(self, slugs: list[str], span: Span) -> Verified:
        """Of several builds on one branch, each is checked where it ended, and the last at the tip."""
        blockers: list[Blocker] = []
        builds: list[Evidence] = []
        start = span.start
        for slug in slugs:
            end = span.tip if slug == slugs[-1] else _last_commit(self._project, slug, span.tip)
            with tempfile.TemporaryDirectory(prefix="isdlc-") as scratch:
                folder = self._documents(slug, span.tip, Path(scratch))
                evidence = _read_evidence(folder)
                if isinstance(evidence, Blocker):
                    blockers.append(evidence)
                    continue
                builds.append(evidence)
                blockers += self._verify_item(slug, folder, evidence, span._replace(start=start, tip=end))
            start = end
        if builds:
            blockers += stored.check_private(self._project, builds, span.start, span.tip)
            blockers += stored.check_late_rules(self._project, builds[-1], *span)
        if changed := stored.changed_rules(self._project, *span):
            self._notes.append(f"This branch changes {some(changed)}. It was judged without that change.")
        return Verified(slugs, span.start, blockers, list(dict.fromkeys(self._notes)))

    def _documents(self, slug: str, commit: str, scratch: Path) -> Path:
        """The folder with the item's documents."""
        if self._is_checked_out:
            return self._project.item_dir(slug)
        root, prefix = self._project.root, f"{ITEMS}/{slug}/"
        listing = git.git(root, "ls-tree", "-r", "-z", commit, "--", f":(literal){prefix}")
        entries = [line.partition("\t") for line in git.split(listing)]
        files = [(header.split()[2], path) for header, _, path in entries if header.startswith("100")]
        texts = dict(git.stored_texts(root, [blob for blob, _ in files]))
        for blob, path in files:
            if ".." not in path.split("/"):
                write_atomic(scratch / slug / path.removeprefix(prefix), texts[blob])
        return scratch / slug

    def _verify_item(self, slug: str, folder: Path, evidence: Evidence, span: Span) -> Iterator[Blocker]:
        work = self._work(evidence, span)
        yield from self._check_tree(evidence, work)
        yield from stored.check_report(evidence, read_text(folder / REPORT) if (folder / REPORT).is_file() else "")
        work.executor.run_together([Order(NEW_ON_NEW, work.head), Order(OLD_ON_OLD, work.base)])
        if fault := work.run(work.base).fault:
            fix = "Install what the tests need, or mend the base's settings. This says nothing about the evidence."
            raise Refusal("ERR-VERIFY-003", f"The tests do not run here, even on the base. {fault.message}", fix)
        workflow = evidence.trimmed(load_workflow(self._rules.project, evidence.type))
        subject = subject_of(self._project, slug, workflow, work, self._rules.articles, self._rules.project)
        subject.folder = folder
        subject.changed_set_up = stored.changed_rules(self._project, *span)
        try:
            already_true = strategy_of(subject).declared.already_true
        except Unreadable as unreadable:
            yield unreadable.blocker
            return
        # Only a declaration that the report has shown can excuse a test.
        work.checkpoints.declared = Declarations(evidence.changed_expectations, already_true)
        work.checkpoints.red = work.tests_on_old_code if subject.has("red") else None
        blockers = out_of_phase(workflow.phases, work) or check_phases(subject, workflow.phases).blockers
        # No build is running here, so there is nothing to waive yet.
        again = f"To change or waive it, merge the base into {evidence.branch}; there, {evidence.how_to_prove_again}."
        blockers = [replace(blocker, fix=blocker.fix.replace(WAIVE, again)) for blocker in blockers]
        yield from blockers or self._check_claims(evidence, subject)
        waivers = (waiver for waiver in evidence.waivers if waiver.is_whole)
        self._notes += [*(f"Unverifiable, and taken from the evidence: {one}" for one in waivers), *subject.attention]

    def _work(self, evidence: Evidence, span: Span) -> Work:
        root, tree = self._project.root, self._trees.of_commit(span.tip)
        marks = replace(
            Checkpoints.at(self._trees.of_commit(span.start)), waivers=evidence.waivers, told_of_survivors=True
        )
        is_here = self._is_checked_out and span.tip == git.commit_of(root, "HEAD")
        checkout = Checkout()
        if is_here:
            now = uncommitted(root)
            marks.left_alone = now.untracked
            edited = [path for path in now.changed if not (is_own_document(path) or is_installed(root, path))]
            # Nothing runs in the checkout, where the tests could overwrite the user's files.
            checkout = Checkout(left_out=edited, local_code=now.untracked)
        return Work(self._project, self._rules.settings, marks, tree, checkout, self._storage)

    def _check_tree(self, evidence: Evidence, work: Work) -> Iterator[Blocker]:
        left_out = work.executor.checkout.left_out
        edited = [path for path in left_out if path in work.changes]
        if others := [path for path in left_out if path not in edited]:
            self._notes.append(f"The commit was judged, without the uncommitted edits to {some(others)}.")
        if work.head != evidence.tree and (known := git.commit_of(self._project.root, evidence.commit)):
            edited += work.changes_since(self._trees.of_commit(known))
        if edited or work.head != evidence.tree:
            message = f"The code is not the tree that was tested and reviewed for {evidence.item}."
            message += f" Changed: {some(edited)}." if edited else ""
            yield Blocker("evidence-stale", message, stored.way_back(evidence))

    def _check_claims(self, evidence: Evidence, subject: Subject) -> Iterator[Blocker]:
        """What the evidence says, and so the report, is what the gates have just found."""
        work, settings = subject.code, self._rules.settings
        if work.head != evidence.tree:
            return
        wrong = []
        if not stored.same_words(repr(traces(subject)), repr(evidence.criteria)):
            wrong.append("the criteria and their tests")
        review = (subject.has("review"), findings_of(subject))
        if not stored.same_words(repr(review), repr((evidence.reviewed, evidence.findings))):
            wrong.append("the review")
        changed = work.changes
        unlisted = [path for path in changed if path not in evidence.files]
        # Builds of the first release committed the files of `init` without listing them.
        if any("<!-- isdlc:" not in (work.trees.read(work.head, path) or "") for path in unlisted):
            wrong.append("the changed files")
        facts = [*subject.facts, *([] if unlisted else against_plan(subject))]
        missing = [fact for fact in facts if not {fact, work.published(fact)} & set(evidence.attention)]
        wrong += [f'what needs attention ("{fact}" is missing)' for fact in missing]
        for name, claim in evidence.checks.items():
            found = subject.measured.get(name, "not measured")
            if _standing(claim) == _standing(found) or claim == "not measured":
                continue
            is_by_other_settings = (evidence.quality, evidence.suites) != (settings.checks, settings.all_suites)
            if found == "not measured" and not is_by_other_settings and name in subject.measured:
                wrong.append(f'{name} ("{claim}", and it is not measured)')
            else:
                self._notes.append(f'The report says of {name} "{claim}". By the base\'s rules, here, it is "{found}".')
        if evidence.strength and evidence.strength != subject.strength:
            self._notes.append(f'The report says "{evidence.strength}" Here: {subject.strength or "none was planted."}')
        reported = {(hint.code, hint.place) for hint in evidence.hints}
        unreported = (hint for hint in for_review(subject.hints) if (hint.code, hint.place) not in reported)
        self._notes += [f"A hint that the report does not have, at {hint.place}: {hint.message}" for hint in unreported]
        if wrong:
            message = f"{subject.path(EVIDENCE)} is not what the tree gives, in: {'; '.join(wrong)}."
            yield Blocker(stored.FALSE, message, stored.way_back(evidence))


def _standing(result: str) -> str:
    """A check's result without its counts, which differ between machines."""
    return "".join(letter for letter in result if not letter.isdigit()).replace("faults", "fault")


def _read_evidence(folder: Path) -> Evidence | Blocker:
    try:
        return records.decode(read_text(folder / EVIDENCE), Evidence)
    except (OSError, *records.MALFORMED) as error:
        cause = "it is missing" if isinstance(error, FileNotFoundError) else error
        return Blocker(
            "evidence-missing", f"{folder.name} has no readable {EVIDENCE}: {cause}.", "Restore it with git."
        )


def _span_to_base(project: Project, ref: str | None, tip: str) -> Span | None:
    usual = ["origin/HEAD", "origin/main", "origin/master", "main", "master"]
    for candidate in [ref, f"origin/{ref}"] if ref else usual:
        base = git.commit_of(project.root, candidate)
        start = base and git.ask(project.root, "merge-base", tip, base)
        if base and start and (ref or start != tip):
            return Span(base, start, tip)
    if ref:
        raise Refusal("ERR-VERIFY-002", f"{ref} is not in this clone's history.", "Fetch it, without --depth.")
    return None


def built_between(project: Project, start: str | None, tip: str) -> list[str]:
    """Oldest first. An item that says it was built counts even if its evidence has been removed."""
    root = project.root
    commits = [f"{start}..{tip}"] if start else ["-1", tip]
    own = (f":(glob){ITEMS}/*/{name}" for name in (EVIDENCE, META))
    options = ("-z", "--format=", "--name-only", "--relative", "--no-show-signature")
    paths = [path.split("/") for path in git.split(git.git(root, "log", *options, *commits, "--", *own))]
    proven = dict.fromkeys(parts[2] for parts in paths if parts[3] == EVIDENCE)

    def claims_to_be_built(slug: str) -> bool:
        if start and git.ask(root, "cat-file", "-s", f"{start}:./{ITEMS}/{slug}/{EVIDENCE}"):
            return False
        with suppress(*records.MALFORMED):
            meta = records.decode(git.stored_text(root, f"{tip}:./{ITEMS}/{slug}/{META}") or "", dict[str, Any])
            return bool(Meta(meta).table("build").get("status") == "done")
        return False

    unproven = dict.fromkeys(parts[2] for parts in paths if parts[2] not in proven)

    def is_new(slug: str) -> bool:
        """The base may have got the same evidence by a squash, after this branch began on top of it."""
        path = f":(literal){ITEMS}/{slug}/{EVIDENCE}"
        return not start or bool(git.git(root, "diff-tree", "-r", start, tip, "--", path)) or claims_to_be_built(slug)

    return [*filter(claims_to_be_built, unproven), *filter(is_new, reversed(proven))]


def _last_commit(project: Project, slug: str, tip: str) -> str:
    path = f":(literal){ITEMS}/{slug}/{EVIDENCE}"
    return git.git(project.root, "log", "-1", "--format=%H", "--no-show-signature", tip, "--", path)
