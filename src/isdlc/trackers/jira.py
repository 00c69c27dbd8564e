"""Jira Cloud and Data Center."""

import os
import re
from base64 import b64encode
from collections.abc import Iterator
from functools import cached_property
from typing import Any
from urllib.parse import quote

from msgspec import Struct, field

from isdlc.backlog.ticket import Ticket
from isdlc.project.config import Jira
from isdlc.project.errors import USAGE_ERROR, Choice, Question, Refusal
from isdlc.project.layout import CONFIG, Project
from isdlc.project.text import one_line
from isdlc.trackers.adf import to_markdown
from isdlc.trackers.http import Client
from isdlc.trackers.tracker import MISSING, MOST_PAGES, UNREACHABLE, plain_title

_FIELDS = {"fields": "summary,description,labels,issuetype,status"}
# Jira's "done" category holds "Won't Do" and "Duplicate" too, and only their names tell them apart.
_DELIVERED = (
    r"(?i)\W*(?:done|closed|resolved|completed?|finished|fixed|shipped|released|delivered|deployed|live|merged"
    r"|erledigt|fertig|geschlossen|termin[ée]e?|ferm[ée]e?|résolue?|hecho|listo|cerrad[oa]|finalizad[oa]|conclu[ií]d[oa]"
    r"|gereed|готово|完了|完成|已完成|완료)\W*"
)
_ABANDONED = r"(?i)won.?t|can.?t|\bnot\b|cannot|cancel|reject|declin|duplicate|invalid|abandon|obsolete|discard|drop"


class _Category(Struct):
    key: str = ""


class _Named(Struct, rename="camel"):
    name: str = ""
    status_category: _Category = field(default_factory=_Category)


class _Fields(Struct):
    summary: str = ""
    description: str | dict[str, Any] | None = None
    labels: list[str] | None = None
    issuetype: _Named = field(default_factory=_Named)
    status: _Named = field(default_factory=_Named)


class _Issue(Struct):
    key: str
    fields: _Fields


class _Page(Struct, rename="camel"):
    issues: list[_Issue]
    next_page_token: str | None = None
    total: int = 0


class _Transition(Struct):
    id: str
    to: _Named
    name: str = ""


class _Transitions(Struct):
    transitions: list[_Transition]


class JiraIssues:
    def __init__(self, project: Project, settings: Jira, patience: float) -> None:
        if not settings.url:
            raise Refusal(UNREACHABLE, "No Jira site is configured.", f"Set jira.url in {CONFIG}.")
        self._settings = settings
        self._site = settings.url.rstrip("/")
        email, token = (os.environ.get(name, "").strip() for name in ("JIRA_EMAIL", "JIRA_API_TOKEN"))
        self._cloud = settings.cloud if settings.cloud is not None else ".atlassian." in self._site
        basic = f"Basic {b64encode(os.fsencode(f'{email}:{token}')).decode()}"
        authorization = token and (basic if email and self._cloud else f"Bearer {token}")
        address = f"{self._site}/rest/api/{3 if self._cloud else 2}"
        self._client = Client(project, address, authorization, patience, "application/json")
        self._has_token = bool(token)

    def fetch(self, ticket_id: str) -> Ticket:
        response = self._client.send("GET", f"issue/{quote(ticket_id, safe='')}", _FIELDS)
        if response.status_code == 404:
            self._require_login()
            raise Refusal(MISSING, f"{ticket_id} does not exist, or you may not see it.", "Check the key.")
        return self._ticket(self._client.read(response, _Issue))

    def search(self, query: str) -> Iterator[Ticket]:
        projects = ", ".join(f'"{key}"' for key in self._settings.projects)
        if not (query.strip() or projects):
            raise Refusal(USAGE_ERROR, "Jira needs a query.", f"Give JQL, or set jira.projects in {CONFIG}.")
        if self._has_token:
            self._require_login()
        jql = query.strip() or f"project in ({projects}) AND statusCategory != Done ORDER BY key"
        cursors: list[dict[str, str | int]] = [{}]
        seen = 0
        while len(cursors) <= MOST_PAGES:
            parameters = {"jql": jql, "maxResults": 100, **_FIELDS, **cursors[-1]}
            response = self._client.send("GET", "search/jql" if self._cloud else "search", parameters)
            page = self._client.read(response, _Page)
            yield from map(self._ticket, page.issues)
            seen += len(page.issues)
            if not (page.next_page_token if self._cloud else page.issues and seen < page.total):
                return
            cursors.append({"nextPageToken": page.next_page_token or ""} if self._cloud else {"startAt": seen})
            if cursors[-1] in cursors[:-1]:
                break
        raise Refusal(UNREACHABLE, "Jira's pages did not come to an end.", "Narrow the query.")

    def close(self, ticket: Ticket, status: str) -> None:
        path = f"issue/{quote(ticket.id, safe='')}/transitions"
        offered = self._client.read(self._client.send("GET", path), _Transitions).transitions
        wanted = (status or self._settings.done_status).casefold()
        if wanted:
            fitting = [step for step in offered if step.to.name.casefold() == wanted]
        else:
            fitting = [step for step in offered if step.to.status_category.key == "done"]
        if not fitting:
            message = f"{ticket.id} has no transition to {wanted or 'a finished status'} that you may make."
            raise Refusal(MISSING, message, "Move it in Jira.")
        # Of several ways to one status, one that gives the work up comes last.
        step = min(fitting, key=_gives_up)
        statuses = list(dict.fromkeys(one_line(one.to.name) for one in fitting))
        if len(statuses) > 1:
            raise _which_status(f"{ticket.id} can finish as {' or '.join(statuses)}.", statuses)
        if not wanted and (_gives_up(step) or not re.fullmatch(_DELIVERED, step.to.name)):
            way = one_line(step.name if _gives_up(step) else step.to.name)
            raise _which_status(f'{ticket.id} can only finish by "{way}", which may not mean done.', statuses)
        response = self._client.send("POST", path, body={"transition": {"id": step.id}})
        if not response.is_success:
            raise Refusal(MISSING, self._client.failure(response).message, "Move it in Jira.")

    def _require_login(self) -> None:
        """Jira may take a bad token for none, and answer 200 with nothing, or 404."""
        if not self._logged_in:
            message = "Jira did not accept the token." if self._has_token else "Jira shows nothing without a token."
            raise Refusal(UNREACHABLE, message, "Set JIRA_API_TOKEN, and for Cloud JIRA_EMAIL too.")

    @cached_property
    def _logged_in(self) -> bool:
        return self._has_token and self._client.send("GET", "myself").is_success

    def _ticket(self, issue: _Issue) -> Ticket:
        fields, key = issue.fields, one_line(issue.key)
        body = to_markdown(fields.description) if isinstance(fields.description, dict) else fields.description
        return Ticket(
            "jira",
            key,
            plain_title(fields.summary),
            f"{self._site}/browse/{key}",
            body or "",
            tuple(map(one_line, fields.labels or ())),
            one_line(fields.issuetype.name).lower(),
            fields.status.status_category.key == "done",
        )


def _gives_up(step: _Transition) -> bool:
    return bool(re.search(_ABANDONED, step.name))


def _which_status(message: str, statuses: list[str]) -> Question:
    fix = f"Choose with --to STATUS, or set jira.done_status in {CONFIG}."
    return Question("ERR-TRACKER-003", message, fix, [Choice(name, "to", name) for name in statuses])
