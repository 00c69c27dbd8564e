"""`report.md`: the evidence on one page, for a pull request.

`verify` renders stored evidence again and compares, so the words for a version of the evidence never change.
"""

from isdlc.gates.record import Hint
from isdlc.project.text import inline, some, table_row
from isdlc.workflow.evidence.record import Evidence, Proof, Seen

_RUNS = {"baseline": "Before the work", "red": "With the new tests", "green": "As committed"}


def render_report(evidence: Evidence) -> str:
    unmeasured = [name for name, result in evidence.checks.items() if result == "not measured"]
    attention = evidence.attention + ([f"Not measured: {', '.join(unmeasured)}."] if unmeasured else [])
    proofs = [
        table_row(f"{trace.id}: {trace.text}", f"`{proof.test}`", _yes(proof, proof.red), _yes(proof, proof.green))
        for trace in evidence.criteria
        for proof in trace.tests
    ]
    runs = [table_row(_RUNS[name], _outcome(seen)) for name, seen in evidence.runs.items()]
    checks = [table_row(name[0].upper() + name[1:], result) for name, result in evidence.checks.items()]
    signers = sorted({approval.who for approval in evidence.approvals if approval.phase})
    phases = some(dict.fromkeys(approval.phase for approval in evidence.approvals if approval.phase))
    signed = f" {inline(some(signers))} approved {phases}." if signers else ""
    sections = {
        "Needs your attention": [f"- {inline(note)}" for note in attention] or ["Nothing."],
        "Criteria": proofs and ["| Criterion | Test | Seen red | Seen green |", "|---|---|---|---|", *proofs],
        "Strength": [evidence.strength] if evidence.strength else [],
        "Hints": [f"- {inline(_with_answer(hint))}" for hint in evidence.hints],
        "Checks": ["| Check | Result |", "|---|---|", *runs, *checks],
        "Review": [
            f"{'Approved' if evidence.reviewed else 'This workflow has none'}.{signed}",
            *([""] if evidence.findings else []),
            *(f"- {inline(f)}" for f in evidence.findings),
        ],
        "Change": [
            inline(some((f"`{path}`" for path in evidence.files), 30)),
            "",
            f"Commit {evidence.commit[:12]}, from {evidence.base_commit[:12]}. Check it with `isdlc verify`.",
        ],
    }
    parts = [f"## {title}\n\n" + "\n".join(lines) for title, lines in sections.items() if lines]
    return "\n\n".join([f"# {evidence.id}: {inline(evidence.title)}", *parts]) + "\n"


def _with_answer(hint: Hint) -> str:
    return f"`{hint.place}`: {hint.message}" + (hint.answer and f" The reviewer: {hint.answer}")


def _yes(proof: Proof, seen: bool) -> str:
    return "**no**" if not seen else "exit code only" if proof.by_exit_code else "yes"


def _outcome(seen: Seen) -> str:
    if seen.counts is None:
        return f"exit code {seen.exit_code}"
    names = {"passed": "passed", "failed": "failed", "skipped": "skipped", "unloaded": "did not load or compile"}
    counts = [f"{seen.counts[kind]} {name}" for kind, name in names.items() if seen.counts.get(kind)]
    return ", ".join(counts) or "no tests"
