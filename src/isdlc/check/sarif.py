"""`check --format sarif`: SARIF 2.1.0, for code scanning and for editors."""

from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from isdlc.check.outcome import Outcome, changed_lines
from isdlc.proof.model import Finding

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"blocker": "error", "unknown": "error", "question": "warning", "hint": "note"}


def render_sarif(outcome: Outcome) -> dict[str, Any]:
    findings = [*outcome.answered, *outcome.findings]
    # GitHub refuses a result that has no location, so those findings are told as the run's own notifications.
    located = [finding for finding in findings if finding.path]
    notifications = [
        {"level": _LEVELS[finding.level], "message": _message(finding), "descriptor": {"id": finding.code}}
        for finding in findings
        if not finding.path
    ]
    if outcome.omitted:
        notifications.append({"level": "warning", "message": {"text": outcome.omission}})
    rules = [{"id": code} for code in dict.fromkeys(finding.code for finding in located)]
    run = {
        "tool": {"driver": {"name": "isdlc", "version": version("isdlc"), "rules": rules}},
        "invocations": [
            {"executionSuccessful": outcome.verdict != "unknown", "toolExecutionNotifications": notifications}
        ],
        "results": [_result(finding, outcome.prefix) for finding in located],
        "properties": {"verdict": outcome.verdict, "proven": outcome.proven, "notProven": outcome.not_proven},
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _result(finding: Finding, prefix: str) -> dict[str, Any]:
    location = {
        "artifactLocation": {"uri": quote(f"{prefix}{finding.path}", errors="surrogateescape")},
        "region": {"startLine": finding.line or 1},
    }
    result: dict[str, Any] = {
        "ruleId": finding.code,
        "level": "note" if finding.answer else _LEVELS[finding.level],
        "message": _message(finding),
        "locations": [{"physicalLocation": location}],
    }
    if finding.witness:
        result["properties"] = {"witness": finding.witness}
    return result


def _message(finding: Finding) -> dict[str, str]:
    ending = f"Reason: {finding.answer}" if finding.answer else finding.fix
    return {"text": "\n".join([finding.message, *changed_lines(finding), ending])}
