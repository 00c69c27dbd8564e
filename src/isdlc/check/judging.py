"""Gives `prove` the change, the base's settings and the stated reason, and sums up what it finds."""

import tempfile
from pathlib import Path

from msgspec.structs import replace

from isdlc.check.change import Base, find_base, stated_reason, working_tree
from isdlc.check.memory import Memory
from isdlc.check.outcome import Outcome, RunSummary
from isdlc.delivery.rules import stack_at
from isdlc.project import git, records
from isdlc.project.config import Config, Suite, load_config
from isdlc.project.errors import Refusal
from isdlc.project.files import write_atomic
from isdlc.project.layout import CONFIG, Project
from isdlc.project.text import counted, some
from isdlc.project.trees import Trees
from isdlc.project.worktrees import git_folder
from isdlc.proof.executor import prove_in_copies
from isdlc.proof.model import Change, Claim, Finding, Policy, Proof
from isdlc.proof.trial import NEW_ON_NEW, OLD_ON_NEW
from isdlc.runners.results import Run
from isdlc.runners.table import by_hand

_AS_BEFORE = "Nothing has changed since the last check, so no test was run; --rerun runs them."
_MOST_FINDINGS = 20
_LEVELS = ("blocker", "unknown", "question", "hint")


def check(project: Project, ref: str | None, command: str | None, *, rerun: bool = False) -> Outcome:
    try:
        return _bounded(project, _check(project, ref, command, rerun))
    except Refusal as refusal:
        finding = Finding(code="cannot-judge", level="unknown", message=refusal.message, fix=refusal.fix)
        return Outcome(verdict="unknown", summary="The change could not be judged.", findings=[finding])


def _check(project: Project, ref: str | None, command: str | None, rerun: bool) -> Outcome:
    trees, base = Trees(project.root), find_base(project, ref)
    change = Change(trees, trees.of_commit(base.commit), working_tree(project.root))
    against = f"against {base.name}" + ("" if base.commit.startswith(base.name) else f" ({base.commit[:7]})")
    changes = trees.changes(change.base, change.head)
    if not changes:
        summary = f"Nothing has changed {against}, so no test was run. To judge earlier commits, give --base."
        return Outcome(verdict="holds", summary=summary, base=base.commit)
    claim = Claim(reason=stated_reason(project.root, base.commit))
    memory = Memory(project.root, base, change.head, claim.reason, command)
    if not rerun and (earlier := memory.recall()):
        return replace(earlier, summary=f"{earlier.summary} {_AS_BEFORE}", runs=[])
    policy = _policy(project, base, command)
    proof = prove_in_copies(project, change, claim, policy, afresh=rerun)
    commands = some((f"`{by_hand(suite)}`" for suite in policy.suites), 2)
    outcome = Outcome(
        verdict=proof.verdict,
        summary=f"{counted(len(changes), 'file')} changed {against}, tested with {commands}.",
        base=base.commit,
        findings=sorted(_without_repeats(proof.findings), key=lambda finding: _LEVELS.index(finding.level)),
        answered=_without_repeats(proof.answered),
        proven=[] if proof.verdict == "unknown" else _proven(proof),
        not_proven=proof.notes,
        runs=[_summary_of(what, run) for what, run in proof.runs if not run.inherited],
        prefix=trees.prefix,
    )
    memory.keep(outcome)
    return outcome


def _policy(project: Project, base: Base, command: str | None) -> Policy:
    """From the base's settings, or detected from its files. The change itself supplies none."""
    settings = Config()
    if text := git.stored_text(project.root, f"{base.tip}:./{CONFIG}"):
        with tempfile.TemporaryDirectory(prefix="isdlc-") as folder:
            write_atomic(Path(folder, CONFIG), text)
            try:
                settings = load_config(Project(Path(folder)))
            except Refusal as refusal:
                raise Refusal(refusal.code, refusal.message.replace(f"{folder}/", "The base's "), refusal.fix) from None
    policy = Policy.of(settings)
    if command:
        return policy._replace(suites=[Suite(command)])
    if policy.suites:
        return policy
    project.tell("finding the tests")
    stack = stack_at(project, base.commit)
    if not stack.suites:
        fix = f"Give one with --command, or commit {CONFIG} with tests.command on the base."
        raise Refusal("no-tests", "No test command could be detected from the base's files.", fix)
    return policy._replace(suites=stack.suites, test_paths=[*policy.test_paths, *stack.test_paths])


def _without_repeats(findings: list[Finding]) -> list[Finding]:
    """One edit that bears on many tests or cases is one finding."""
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        key = (finding.code, finding.path, finding.line, finding.before, finding.after, finding.answer)
        groups.setdefault(key if finding.subject and (finding.before or finding.after) else finding, []).append(finding)
    return [
        replace(first, message=f"{first.message} (Likewise {counted(len(rest), 'more test')}.)") if rest else first
        for first, *rest in groups.values()
    ]


def _summary_of(what: str, run: Run) -> RunSummary:
    return RunSummary(what, run.tree, None if run.asked is None else len(run.asked), run.seconds, run.counts())


def _proven(proof: Proof) -> list[str]:
    runs = dict(reversed(proof.runs))
    passing = {what: run.passing for what, run in runs.items()}
    facts = [f"{counted(len(passing[NEW_ON_NEW]), 'test')} passed on the new code."] if NEW_ON_NEW in runs else []
    if OLD_ON_NEW in runs:
        facts.append(f"With the tests as the base has them, {len(passing[OLD_ON_NEW])} passed on the new code.")
    if new := list(dict.fromkeys(str(test.family) for test in proof.new_behaviour)):
        facts.append(f"New behaviour, in tests that fail on the old code and pass on the new: {some(new, 5)}.")
    return [*facts, *([str(proof.strength)] if proof.strength else [])]


def _bounded(project: Project, outcome: Outcome) -> Outcome:
    omitted = sum(max(len(findings) - _MOST_FINDINGS, 0) for findings in (outcome.findings, outcome.answered))
    if not omitted:
        return outcome
    file = git_folder(project.root) / "isdlc/check.json"
    write_atomic(file, records.encode(outcome, indent=2))
    findings, answered = outcome.findings[:_MOST_FINDINGS], outcome.answered[:_MOST_FINDINGS]
    return replace(outcome, findings=findings, answered=answered, omitted=omitted, all_findings=str(file))
