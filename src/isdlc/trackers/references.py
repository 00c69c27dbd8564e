"""Tells a ticket's reference from a title."""

import re

from isdlc.backlog.ticket import Ticket
from isdlc.project.layout import Project

_KEY = r"([A-Z][A-Z0-9_]+)-\d{1,9}"
_NEVER_PROJECTS = ("REQ", "BUG", "UTF", "ISO", "SHA", "RFC", "CVE", "PEP", "COVID")


def parse_reference(project: Project, text: str) -> Ticket | None:
    """The ticket that the whole text names, not yet fetched."""
    text = text.strip()
    if number := re.fullmatch(r"(?i)(?:#|GH-)0*(\d{1,9})", text):
        return Ticket("github", f"GH-{number[1]}")
    if not re.fullmatch(rf"(?i){_KEY}|https?://\S+", text):
        return None
    from isdlc.project.config import load_config

    config = load_config(project)
    projects = [key.upper() for key in config.jira.projects]
    if key := re.fullmatch(_KEY, text.upper() if projects else text):
        counts = key[1] in projects if projects else key[1] not in _NEVER_PROJECTS
        return Ticket("jira", key[0]) if counts else None
    if key := re.search(rf"(?:/browse/|[?&]selectedIssue=)({_KEY})\b", text):
        ours = text.startswith(f"{config.jira.url.rstrip('/')}/") if config.jira.url else True
        return Ticket("jira", key[1], url=text) if ours else None
    if issue := re.match(r"https?://(?:www\.)?([\w.:-]+)/[\w.-]+/[\w.-]+/issues/\d{1,9}(?=$|[/?#])", text):
        from isdlc.trackers import github
        from isdlc.trackers.repository import is_github, project_repository

        if is_github(issue[1].lower(), config.github):
            home = project_repository(project, config.github)
            return Ticket("github", github.id_of_url(issue[0], home), url=issue[0])
    return None


def is_fetchable(source: str, ticket_id: str) -> bool:
    """Hand-kept backlogs hold ids such as `GH-108a` and `3.2`, which no tracker knows."""
    patterns = {"github": r"GH-\d{1,9}|[\w.:-]+/[\w.-]+/[\w.-]+#\d{1,9}", "jira": _KEY}
    return source in patterns and bool(re.fullmatch(f"(?i){patterns[source]}", ticket_id))
