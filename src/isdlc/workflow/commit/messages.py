"""Commit subjects and pull request titles, in the repository's own convention."""

import re
from pathlib import Path
from textwrap import fill
from typing import NamedTuple

from isdlc.backlog.meta import Meta, read_meta
from isdlc.project import git
from isdlc.project.config import load_config
from isdlc.project.layout import Project
from isdlc.project.text import one_line
from isdlc.project.worktrees import checkout_of

PLAIN = "{title} ({id})"
CONVENTIONAL = "{type}: {title} ({id})"
_WIDTH = 72
_TYPES = ("feat", "fix", "chore", "docs", "refactor", "perf", "test", "build", "ci", "style", "revert")
_TYPE_PREFIX = rf"(?:{'|'.join(_TYPES)})(?:\([^()]*\))?!?: "
_TYPE_OF_WORKFLOW = {"upgrade": "chore", "test-generate": "test"}
_COMMITS_READ = 30
# The tools that enforce Conventional Commits have a settings file of their own, or a part of a shared one.
_OWN_SETTINGS = ("commitlint.config.*", ".commitlintrc*", ".cz.*", "cz.toml", "cog.toml")
_SHARED_SETTINGS = ("package.json", "pyproject.toml", ".pre-commit-config.yaml", "lefthook.yml", ".gitlint")
_TOOLS = r"config-conventional|tool\.commitizen|commitizen-tools|conventional-pre-commit|title-conventional-commits"


class Topic(NamedTuple):
    """What a commit is about."""

    workflow: str
    id: str
    item: str
    title: str


def template_for(project: Project, commit: str = "HEAD") -> str:
    """The setting is read afresh, so that it can mend a build whose commit a hook has refused."""
    if template := load_config(project).build.commit_message:
        return template
    options = (f"--max-count={_COMMITS_READ}", "--no-merges", "--no-show-signature", "--format=%s")
    subjects = git.git(project.root, "log", *options, commit, "--").splitlines()
    typed = [bool(re.match(_TYPE_PREFIX, subject)) for subject in subjects]
    is_the_custom = typed[:1] == [True] or 2 * sum(typed) > len(typed)
    return CONVENTIONAL if is_the_custom or _is_enforced(checkout_of(project.root) or project.root) else PLAIN


def _is_enforced(top: Path) -> bool:
    if any(file for pattern in _OWN_SETTINGS for file in top.glob(pattern)):
        return True
    shared = (top / name for name in _SHARED_SETTINGS)
    return any(re.search(_TOOLS, file.read_text("utf-8", "replace")) for file in shared if file.is_file())


def compose(project: Project, template: str, topic: Topic, body: list[str]) -> str:
    """The template's first line is the subject, and any others follow the body."""
    pattern, _, trailers = template.strip().partition("\n")
    title = one_line(topic.title)
    if "{type}" in pattern:
        title = _as_description(title)
    kind = topic.workflow if topic.workflow in _TYPES else _TYPE_OF_WORKFLOW.get(topic.workflow, "feat")
    ticket = (read_meta(project.item_dir(topic.item)) or Meta({})).text("source_id") or topic.id
    values = {"type": kind, "id": topic.id, "slug": topic.item, "ticket": ticket.replace("GH-", "#")}

    def filled(text: str, title: str) -> str:
        return re.sub(r"\{(\w+)\}", lambda name: (values | {"title": title}).get(name[1], name[0]), text)

    shortened = _whole_words(title, _WIDTH - len(filled(pattern, "")))
    paragraphs = [one_line(topic.title)] if shortened != title else []
    wrapped = (fill(one_line(text), _WIDTH, break_on_hyphens=False) for text in (*paragraphs, *body))
    return "\n\n".join(filter(None, [filled(pattern, shortened), *wrapped, filled(trailers, title).strip()]))


def _as_description(title: str) -> str:
    """Conventional Commits want no capital at the start and no full stop, and the type is not said twice."""
    title = re.sub(rf"(?i)^{_TYPE_PREFIX}", "", title).rstrip(". ")
    return re.sub(r"^(\W*)([^\W\d_]+)", lambda word: word[1] + word[2].lower(), title)


def _whole_words(title: str, width: int) -> str:
    width = max(width, 20)
    if len(title) <= width:
        return title
    words = title[: width + 1].rpartition(" ")[0]
    if clause := re.match(rf"(.{{{width // 2},}})[,;:] ", f"{words} "):
        return clause[1]
    # A script without spaces can only be cut where the room ends.
    return (
        re.sub(r"(?i)(?: (?:a|an|and|as|at|by|for|in|of|on|or|the|to|with))*[\s,;:.(-]*$", "", words) or title[:width]
    )
