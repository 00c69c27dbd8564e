"""Analysis with no agent: a person's answers become the artifacts."""

import json
from collections.abc import Callable, Iterator
from posixpath import splitext

from isdlc.analysis.session import Analysis
from isdlc.backlog.draft import read_draft
from isdlc.backlog.meta import PLANNED
from isdlc.backlog.slugs import slugify
from isdlc.gates.artifacts import design
from isdlc.project.files import read_text, write_atomic
from isdlc.project.layout import IMPACT, REQUIREMENTS
from isdlc.project.locks import locked
from isdlc.project.text import inline, table_row
from isdlc.scan.survey import survey

Ask = Callable[[str, str], str]  # a question and a proposed answer


def interview(analysis: Analysis, ask: Ask) -> None:
    """Ask the present phase's questions, and write its files. One that is there is replaced only if wanted."""
    phase, folder = analysis.phase, analysis.project.item_dir(analysis.slug)
    writers = {"requirements": _requirements, "impact": _impact, "architecture": _architecture, "interfaces": _design}
    files: dict[str, str] = {}
    for name in phase.checks if phase else ():
        first = phase.produces[0] if phase and phase.produces else ""
        if name in writers and not (
            (folder / first).is_file() and ask(f"Keep {first} as it is?", "yes")[:1].lower() != "n"
        ):
            files |= writers[name](analysis, ask)
    for step in analysis.steps_left:
        if answers := [f"- {question} {ask(question, '')}" for question in step.questions()]:
            name = next((name for name in step.outputs if name.endswith(".md")), "interview.md")
            so_far = files.get(name) or (read_text(folder / name) if (folder / name).exists() else "")
            files[name] = _page([so_far.strip(), f"## {step.title}", "\n".join(answers)])
    with locked(analysis.project, "backlog"):
        for name, text in files.items():
            write_atomic(folder / name, text)


def _several(ask: Ask, question: str) -> Iterator[str]:
    number = 1
    while answer := ask(question.format(number) + (" (Enter to finish)" if number > 1 else ""), ""):
        yield answer
        number += 1


def _requirements(analysis: Analysis, ask: Ask) -> dict[str, str]:
    title = inline(analysis.title)
    problem = ask("What problem does this solve, and for whom?", "")
    criteria = [f"- AC-{n}: {text}" for n, text in enumerate(_several(ask, "Criterion {}: given, when, then?"), 1)]
    outside = ask("What is out of scope?", "")
    parts = [
        f"# {title}",
        "## Problem",
        problem,
        "## Stories",
        f"### US-1: {title}",
        "\n".join(criteria),
        "## Out of scope",
        outside,
    ]
    return {REQUIREMENTS: _page(parts)}


def _impact(analysis: Analysis, ask: Ask) -> dict[str, str]:
    found = survey(analysis.project, read_draft(analysis.project, analysis.slug) or analysis.title, 1)
    likely = dict.fromkeys([*(match.path for match in found.files), *found.tests[:1]])
    paths = [path.strip() for path in ask("Which files will change?", ", ".join(likely)).split(",") if path.strip()]
    rows = [table_row(f"`{path}`", "modify" if (analysis.project.root / path).exists() else "new") for path in paths]
    table = "\n".join(["| File | Change |", "|---|---|", *rows])
    return {IMPACT: _page(["# Impact", "## Files", table, "## Risks", ask("What could break?", "")])}


def _architecture(_: Analysis, ask: Ask) -> dict[str, str]:
    options = [f"{number}. {text}" for number, text in enumerate(_several(ask, "Option {}: how could it be built?"), 1)]
    return {
        design.ARCHITECTURE: _page(
            ["# Architecture", "## Options", "\n".join(options), "## Decision", ask("Which, and why?", "")]
        )
    }


def _design(analysis: Analysis, ask: Ask) -> dict[str, str]:
    lines = ["interfaces:"]
    for name in _several(ask, "Interface {}: its name?"):
        lines.append(f"  - name: {json.dumps(name, ensure_ascii=False)}")
        lines += [
            f"    {key}: {json.dumps(ask(f'Its {key}?', ''), ensure_ascii=False)}"
            for key in ("input", "output", "errors")
        ]
    module = next(iter(analysis.meta.table(PLANNED)), "module")
    page = _page([f"# {inline(module)}", ask(f"How will {module} do it?", "")])
    return {design.INTERFACES: "\n".join(lines) + "\n", f"{design.MODULES}/{slugify(splitext(module)[0])}.md": page}


def _page(parts: list[str]) -> str:
    return "\n\n".join(filter(None, parts)) + "\n"
