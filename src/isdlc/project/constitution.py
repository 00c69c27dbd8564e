"""The project's rules, as articles that each bear on some phases."""

import re
from pathlib import Path

from msgspec import Struct

from isdlc.project.errors import Refusal
from isdlc.project.files import read_text
from isdlc.project.layout import CONSTITUTION, Project
from isdlc.project.numbering import is_among

_TEMPLATE = r"CONSTITUTION_STATUS:\s*STARTER_TEMPLATE|\[PROJECT[_ ]NAME\]|^## Instructions\s*$"
_PHASES = r"(?im)^[ \t*_]*Phases[*_]*:[ *_]*(\d.*)$"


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
    parts = re.split(r"(?m)^##[ \t]+(.+)$", text)
    sections = list(zip(parts[1::2], parts[2::2], strict=True))
    articles = []
    for title, body in sections or [("Rules", re.sub(r"(?m)^#.*$", "", text))]:
        phases = [number.zfill(2) for number in re.findall(r"\d+", " ".join(re.findall(_PHASES, body)))]
        if rule := re.sub(_PHASES, "", body).strip():
            articles.append(
                Article(title.strip(), rule, tuple(phases), _listed("Protected", rule), _listed("Required", rule))
            )
    return articles


def _listed(label: str, rule: str) -> tuple[str, ...]:
    """What stands in backticks after the label. Without them it is prose, and nothing is run."""
    lines = re.findall(rf"(?im)^[ \t*_+-]*{label}(?: paths?| commands?)?[*_]*:(.*)$", rule)
    return tuple(re.findall(r"`([^`]+)`", " ".join(lines)))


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
