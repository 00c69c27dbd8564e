"""The project's rules, as articles that each bear on some phases."""

import re
from pathlib import Path

from msgspec import Struct

from isdlc.project import directives
from isdlc.project.errors import Refusal
from isdlc.project.files import read_text
from isdlc.project.layout import CONSTITUTION, Project
from isdlc.project.numbering import is_among

_TEMPLATE = r"CONSTITUTION_STATUS:\s*STARTER_TEMPLATE|\[PROJECT[_ ]NAME\]|^## Instructions\s*$"


class Article(Struct, frozen=True):
    title: str
    text: str
    phases: tuple[str, ...] = ()  # phase numbers; none means all
    protected: tuple[str, ...] = ()  # paths that no build may change
    required: tuple[str, ...] = ()  # commands that must pass

    def bears_on(self, phase_id: str) -> bool:
        return not self.phases or is_among(phase_id, self.phases)


def parse_articles(text: str) -> list[Article]:
    """Each `##` section is an article; a file without any is one article."""
    text = re.sub(r"(?s)<!--.*?-->", "", text)
    preamble, *parts = re.split(r"(?m)^##[ \t]+(.+)$", text)
    articles = []
    # Text before the first section only introduces the rules, unless it has something to enforce.
    opening = _article("Rules", re.sub(r"(?m)^#[ \t].*$", "", preamble), preamble)
    if not parts or opening.protected or opening.required:
        articles.append(opening)
    for title, body in zip(parts[::2], parts[1::2], strict=True):
        articles.append(_article(title.strip(), body, f"## {title}{body}"))
    return [article for article in articles if article.text]


def _article(title: str, body: str, with_heading: str) -> Article:
    try:
        phases, rule = directives.take_phases(body)
        protected, required = directives.protected_paths(with_heading), directives.required_commands(with_heading)
    except directives.Unclear as unclear:
        cause, fix = unclear.args
        raise Refusal("ERR-BUILD-003", f'In {CONSTITUTION}, under "{title}", {cause}.', fix) from None
    return Article(title, rule.strip(), phases, protected, required)


def is_template(text: str) -> bool:
    return bool(re.search(_TEMPLATE, text, re.MULTILINE)) or not parse_articles(text)


def constitution_path(project: Project) -> Path:
    """In a monorepo, a project's own overrides the shared one."""
    own = project.root / CONSTITUTION
    return project.top / CONSTITUTION if project.top and not own.exists() else own


def load_articles(project: Project) -> list[Article]:
    """The rules, or none if there is no real constitution."""
    path = constitution_path(project)
    text = read_text(path) if path.exists() else ""
    return [] if is_template(text) else parse_articles(text)


def require_articles(project: Project) -> list[Article]:
    if articles := load_articles(project):
        return articles
    if constitution_path(project).exists():
        raise Refusal(
            "ERR-BUILD-003",
            f"{CONSTITUTION} is empty or still a template.",
            "Write the project's rules in it, or delete it and run `isdlc init`.",
        )
    raise Refusal("ERR-BUILD-003", f"There is no {CONSTITUTION}.", "Run `isdlc init`.")
