"""`check --format markdown`, for a pull request. Nothing that the change's author wrote can form markup in it."""

import re

from isdlc.check.outcome import Outcome, changed_lines, place_of
from isdlc.project.text import one_line, printable
from isdlc.proof.model import Finding


def render_markdown(outcome: Outcome) -> str:
    sections = {
        "Changed expectations": [_finding(finding) for finding in outcome.answered],
        "Findings": [*map(_finding, outcome.findings), *([f"And {outcome.omitted} more."] if outcome.omitted else [])],
        "Proven": ["\n".join(f"- {_text(fact)}" for fact in outcome.proven)],
        "Not proven": ["\n".join(f"- {_text(note)}" for note in outcome.not_proven)],
    }
    parts = [f"## isdlc check: {outcome.verdict}", _text(outcome.summary)]
    for title, blocks in sections.items():
        if any(blocks):
            parts += [f"### {title}", *blocks]
    return "\n\n".join(parts)


def _finding(finding: Finding) -> str:
    label = "Answered" if finding.answer else finding.level.capitalize()
    place = f" at {_text(place_of(finding))}" if finding.path else ""
    parts = [f"**{label}** `{finding.code}`{place}: {_text(finding.message)}"]
    if lines := changed_lines(finding):
        parts.append(_fenced("diff", "\n".join(lines)))
    if finding.answer:
        return "\n\n".join([*parts, f"Reason: {_text(finding.answer)}"])
    if finding.witness:
        parts.append(f"<details><summary>Witness</summary>\n\n{_fenced('sh', finding.witness)}\n\n</details>")
    return "\n\n".join([*parts, f"Fix: {_text(finding.fix)}"])


def _text(text: str) -> str:
    """Code spans stay. Outside them, markup is escaped, and a joiner keeps `@name` from calling on anyone."""

    def escaped(part: re.Match[str]) -> str:
        return part[0] if part[1] else "@&#8288;" if part[0] == "@" else f"\\{part[0]}"

    return re.sub(r"(?<!`)(`[^`]+`)(?!`)|[\\`*_~<>\[\]&@$]", escaped, one_line(text))


def _fenced(language: str, text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{printable(text)}\n{fence}"
