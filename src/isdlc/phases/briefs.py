"""Turns a phase's template into the brief for one item."""

import re
from collections.abc import Iterable, Iterator, Sequence
from string import Template
from typing import TYPE_CHECKING, Literal, NamedTuple

from isdlc.backlog.draft import read_draft
from isdlc.phases import skills
from isdlc.phases.definition import Phase
from isdlc.project.constitution import Article
from isdlc.project.content import read_content
from isdlc.project.layout import CONSTITUTION, DRAFT, ITEMS, Project
from isdlc.project.numbering import phase_number
from isdlc.project.text import clip, one_line, quoted

if TYPE_CHECKING:
    from isdlc.phases.steps import Step

_LONGEST_REQUEST = 2000
_LONGEST_RULES = 2000
Audience = Literal["live", "relayed", "nobody"]  # who can answer the worker's questions
ASKING: dict[Audience, str] = {
    "live": "Ask the user only what the code cannot tell you, and propose an answer with each question.",
    "relayed": "The user reads your last message: sum up the draft, and ask only what the code cannot tell you, "
    "with the answer that you assumed.",
    "nobody": "Nobody can answer questions: choose the likeliest reading, and write down what you assumed.",
}


class Matter(NamedTuple):
    """What every brief for one item is about."""

    project: Project
    slug: str
    title: str
    articles: Sequence[Article]
    audience: Audience


def render_brief(
    matter: Matter, phase: Phase, steps: "Sequence[Step]" = (), template: str = "", preface: str = "", **facts: str
) -> str:
    """`steps` are roundtable steps that get no stop of their own, so their guidance comes along here."""
    project, slug = matter.project, matter.slug
    folder = f"{ITEMS}/{slug}"
    present = [f"`{name}`" for name in phase.reads if (project.item_dir(slug) / name).exists()]
    names = ([f"briefs/{preface}.md"] if preface else []) + [f"briefs/{template}.md" if template else phase.template]
    text = "\n".join(read_content(project, name) for name in names)
    body = Template(text).safe_substitute(
        dir=folder,
        request=_request(project, slug, matter.title) if "$request" in text else "",
        reading=f"{_listed(present or [f'`{DRAFT}`'])} in `{folder}/`",
        asking=ASKING[matter.audience],
        focus=phase.focus,
        **facts,
    )
    named = clip(one_line(matter.title), 80).replace('"', "'")
    parts = [
        f'# Phase {phase_number(phase.id)}, {phase.title}, for "{named}"',
        f"Work in `{project.root.relative_to(project.top).as_posix()}/`; every path is from there."
        if project.top
        else "",
        body.strip(),
        *(f"{step.title} ({', '.join(step.outputs)}): {guidance}" for step in steps if (guidance := step.guidance())),
        *skills.guidance(project, phase.id),
        _rules(matter.articles, phase),
    ]
    return "\n\n".join(filter(None, parts))


def placeholders(project: Project, phases: Iterable[Phase]) -> Iterator[str]:
    """The `<blanks to fill>` of these briefs, none of which may be left in an artifact. Read on first use."""
    names = {"briefs/elaborate.md", *(phase.template for phase in phases if not phase.needs_no_worker)}
    templates = "\n".join(read_content(project, name) for name in sorted(names))
    yield from re.findall(r"<[a-z][^<>\n]* [^<>\n]*>", templates)


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _request(project: Project, slug: str, title: str) -> str:
    text = read_draft(project, slug).strip() or title
    rest = f"\n\nIt goes on in `{ITEMS}/{slug}/{DRAFT}`." if len(text) > _LONGEST_REQUEST else ""
    return quoted(clip(text, _LONGEST_REQUEST)) + rest


def _rules(articles: Sequence[Article], phase: Phase) -> str:
    """Those that bear on the phase are quoted if they are short. The reviewer is given the rest by name."""
    relevant = [article for article in articles if article.bears_on(phase.id)]
    shown = relevant if sum(len(article.text) for article in relevant) <= _LONGEST_RULES else []
    lines = [f"- {article.title}: {article.text}".replace("\n", "\n  ") for article in shown]
    if named := [a.title for a in (articles if "review" in phase.checks else relevant) if a not in shown]:
        lines.append(f"- Read in `{CONSTITUTION}`: {'; '.join(named)}.")
    return "\n".join(["Project rules:", *lines]) if lines else ""
