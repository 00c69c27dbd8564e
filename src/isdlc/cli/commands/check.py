"""`check`."""

import json
from argparse import Namespace
from typing import TYPE_CHECKING

import msgspec

from isdlc.cli.command import argument, command
from isdlc.cli.reply import BLOCKED, FINE, REFUSED, WAITING, Line, Reply
from isdlc.project.layout import Project

if TYPE_CHECKING:
    from isdlc.check.outcome import Outcome
    from isdlc.proof.model import Finding

_EXIT_CODES = {"holds": FINE, "refuted": BLOCKED, "question": WAITING, "unknown": REFUSED}
_STYLES = {"holds": "good", "refuted": "bad", "blocker": "bad", "hint": "quiet"}


@command(
    "Judge any change: run its old and new tests on the old and new code",
    argument("--base", metavar="REF", help="what to compare with; by default the default branch, or HEAD when on it"),
    argument("--format", choices=("text", "markdown", "sarif"), default="text", help="by default text"),
    argument("--command", metavar="TEXT", help="a test command, in place of the base's"),
    argument("--rerun", action="store_true", help="use no earlier result, as when a service has changed"),
)
def check(project: Project, args: Namespace) -> Reply:
    from isdlc.check.judging import check
    from isdlc.check.markdown import render_markdown
    from isdlc.check.sarif import render_sarif

    outcome = check(project, args.base, args.command, rerun=args.rerun)

    def lines() -> list[Line]:
        if args.format == "sarif":
            return [("verbatim", json.dumps(render_sarif(outcome), indent=2))]
        return [("verbatim", render_markdown(outcome))] if args.format == "markdown" else _lines(outcome)

    return Reply(msgspec.to_builtins(outcome), lines, _EXIT_CODES[outcome.verdict])


def _lines(outcome: "Outcome") -> list[Line]:
    lines: list[Line] = [(_STYLES.get(outcome.verdict, "warn"), f"{outcome.verdict.capitalize()}. {outcome.summary}")]
    for finding in (*outcome.answered, *outcome.findings):
        lines += [("", ""), *_finding_lines(finding)]
    if outcome.omitted:
        lines += [("", ""), ("warn", outcome.omission)]
    for title, sentences in (("Proven:", outcome.proven), ("Not proven:", outcome.not_proven)):
        if sentences:
            lines += [("", ""), ("strong", title), *(("", f"- {sentence}") for sentence in sentences)]
    return lines


def _finding_lines(finding: "Finding") -> list[Line]:
    from isdlc.check.outcome import changed_lines, place_of

    label = "answered" if finding.answer else finding.level
    lines: list[Line] = [(_STYLES.get(label, "warn"), f"{label} {finding.code} {place_of(finding)}".rstrip())]
    lines.append(("", "  " + finding.message.replace("\n", "\n    ")))
    lines += [("removed" if line[0] == "-" else "added", f"  {line}") for line in changed_lines(finding)]
    if finding.answer:
        return [*lines, ("", f"  Reason: {finding.answer}")]
    lines.append(("", f"  Fix: {finding.fix}"))
    # A witness is not indented, since its patch would then not apply when it is pasted.
    return [*lines, ("", "  Witness:"), ("verbatim", finding.witness)] if finding.witness else lines
