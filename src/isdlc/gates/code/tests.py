"""The `red` and `green` checks. They read the claim from a build's documents, and put its proof into a gate's words."""

import re
from collections.abc import Iterator

from isdlc.gates.artifacts.strategy import strategy_of
from isdlc.gates.blocker import FAULT_MISSED, NOT_YOURS, RERUN, WAIVE, Blocker
from isdlc.gates.code import changed_criteria, left_out
from isdlc.gates.record import Hint
from isdlc.gates.subject import Subject
from isdlc.gates.work import Work
from isdlc.project.text import some
from isdlc.proof.model import Claim, Finding, Proof
from isdlc.proof.names import file_of, tests_named

_MOST_NAMED = 300  # a pull request's body has room for about this many
_DECLARATIONS = '"Changed expectations" in test-strategy.md'


def proof_of_tests(subject: Subject) -> Proof:
    """That the named tests fail on the code as it was before the work."""
    strategy = strategy_of(subject)
    return subject.code.prove(Claim("tests", strategy.tests, strategy.declared.already_true, strategy.declared.changed))


def proof_of_work(subject: Subject) -> Proof:
    marks, strategy = subject.code.checkpoints, strategy_of(subject)
    # Dead code often shows itself only once the new code is written, which is after the tests were frozen.
    late = {name: why for name, why in strategy.declared.changed.items() if name not in marks.declared.changed}
    claim = Claim(
        "build",
        strategy.tests,
        strategy.declared.already_true,
        marks.declared.changed,
        declared_late=late,
        tolerates_old_failures=marks.tolerates_old_failures,
        failed_last=marks.failed_last if subject.code.is_a_try else None,
    )
    return subject.code.prove(claim)


def changed_expectations(subject: Subject) -> dict[str, str]:
    """The declarations that count: those made before the tests were frozen, and later ones that were accepted."""
    accepted = {finding.declared_as: finding.answer for finding in proof_of_work(subject).answered}
    return subject.code.checkpoints.declared.changed | accepted


def check_red(subject: Subject) -> Iterator[Blocker]:
    strategy, proof = strategy_of(subject), proof_of_tests(subject)
    blockers = _blockers(subject.code, proof)
    yield from blockers
    if any(not blocker.waivable for blocker in blockers):
        return
    red = {name for name, seen in proof.named.items() if seen.red}
    for criterion, reason in strategy.declared.already_true.items():
        if red and not red.intersection(strategy.tests.get(criterion, ())):
            subject.note_fact(f"{criterion} was never seen red. It is declared already true: {reason}")
    yield from changed_criteria.check(subject)
    if not subject.code.checkpoints.red:
        for name in strategy.declared.changed:
            if not _can_be_declared(subject.code, name):
                message = f'"Changed expectations" lists {name}, which is not an existing test.'
                yield Blocker("artifact-incomplete", message, "Name it as the runner does, or remove the row.")


def _can_be_declared(work: Work, name: str) -> bool:
    """A test of the base, or a file such as a golden one that tests read."""
    baseline = work.run(work.base)
    if baseline.exit_code_only or name in work.checkpoints.declared_before or tests_named(baseline, name):
        return True
    return name == file_of(name) and work.trees.read(work.base, name) is not None


def check_green(subject: Subject) -> Iterator[Blocker]:
    work = subject.code
    if markers := list(_check_conflict_markers(work)):
        yield from markers
        return
    if work.executor.checkout.left_out and _blockers(work, proof_of_work(subject)):
        if blocker := left_out.explain_failure(subject):
            yield blocker
            return
        del work.proofs["build"]  # the checkout's own result may have taken the place of the copy's
    proof = proof_of_work(subject)
    _take_notes(subject, proof)
    yield from _blockers(work, proof) or list(left_out.check_borrowed(subject)) or _survivors(work, proof)


def _survivors(work: Work, proof: Proof) -> list[Blocker]:
    """They send the work back once. After that they are hints for the reviewer."""
    fix = (
        f"{proof.strength} Add assertions that catch these, and keep the ones that are there. For any that does not "
        "matter, say why in test-strategy.md. You are asked only this once; the reviewer sees what is left."
    )
    missed = [] if work.checkpoints.told_of_survivors else [one for one in proof.findings if one.code == FAULT_MISSED]
    return [
        Blocker(
            FAULT_MISSED, f"{one.path}:{one.line}: {one.message}\n- {one.before.strip()}\n+ {one.after.strip()}", fix
        )
        for one in missed
    ]


def _check_conflict_markers(work: Work) -> Iterator[Blocker]:
    for path, lines in work.trees.added_lines(work.base, work.head).items():
        text = "\n".join(lines.values())
        is_marked = all(re.search(rf"(?m)^{sign}{{7}}(?: |\r?$)", text) for sign in "<>")
        if is_marked and not work.waived("conflict-markers", path):
            fix = f"Resolve the conflict, keeping what each side meant. {WAIVE}"
            yield Blocker("conflict-markers", f"{path} still has the markers of a merge conflict.", fix, path)


def _take_notes(subject: Subject, proof: Proof) -> None:
    for name, criterion in changed_expectations(subject).items():
        subject.note_fact(f"Changed expectation, declared for {criterion}: {name}.")
        if gone := proof.gone.get(name):
            subject.note(f"Under that declaration, these no longer run: {some(gone, _MOST_NAMED)}.")
    for note in proof.notes:
        subject.note(note)
    hints = [one for one in proof.findings if one.level == "hint"]
    subject.hints = [Hint(one.code, f"{one.path}:{one.line}", subject.code.published(one.message)) for one in hints]
    subject.strength = str(proof.strength or "")


def _blockers(work: Work, proof: Proof) -> list[Blocker]:
    """In a build, an open question blocks, and so does what is unknown."""
    standing = (one for one in proof.findings if one.level != "hint" and not work.waived(one.code, one.subject))
    return [Blocker(one.code, one.message, _fix(work, one), one.subject) for one in standing]


def _fix(work: Work, finding: Finding) -> str:
    if finding.code == "no-red" and finding.subject == "every criterion":
        return f"{finding.fix} {WAIVE}"
    if finding.code == "no-red" and finding.subject:
        row = f'`- {finding.subject}: WHY` under "## Already true" in test-strategy.md'
        return f"{finding.fix} If the criterion only guards today's behaviour, add {row}."
    if finding.level == "question" and not work.checkpoints.red:
        return f"If a criterion retires or changes it, list it under {_DECLARATIONS}. {WAIVE}"
    if finding.level == "question":
        return (
            "Make the code pass the old version, and take back your own edit. If you changed it in phase 05, or it "
            "went with the dead code that it tested, or a runner's settings must change, list it under "
            f"{_DECLARATIONS}. {NOT_YOURS} {WAIVE}"
        )
    if finding.code == "test-hollow":
        return f"{finding.fix} You may add assertions to frozen tests."
    if finding.subject:
        return f"{finding.fix} {NOT_YOURS} {WAIVE}"
    return f"{finding.fix} {RERUN}" if finding.code == "test-failing" or finding.level == "unknown" else finding.fix
