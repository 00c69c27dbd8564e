"""GitHub issues, on github.com or Enterprise."""

import re
import time
from collections.abc import Iterator
from typing import Any

from msgspec import Struct, field

from isdlc.backlog.ticket import Ticket
from isdlc.project import managed
from isdlc.project.config import GitHub
from isdlc.project.errors import Refusal
from isdlc.project.layout import CONFIG, Project
from isdlc.project.text import clip, one_line
from isdlc.trackers.http import Client
from isdlc.trackers.repository import Repository, api_address, is_github, project_repository, token_for
from isdlc.trackers.tracker import MISSING, MOST_PAGES, UNREACHABLE, plain_title

_SEARCH_CAP = 1000
_LONGEST_BODY = 65_000
_LIST_FILTERS = {"is": "state", "state": "state", "label": "labels", "assignee": "assignee", "author": "creator"}


class _Named(Struct):
    name: str = ""


class _Issue(Struct):
    number: int
    title: str
    state: str
    html_url: str
    body: str | None = None
    labels: list[str | _Named] = field(default_factory=list)
    type: _Named | None = None
    pull_request: dict[str, Any] | None = None


class _Pull(Struct):
    number: int
    html_url: str
    body: str | None = None


class _Found(Struct):
    total_count: int
    incomplete_results: bool
    items: list[_Issue]


class GitHubIssues:
    """Ids are `GH-42` in the project's repository, and `HOST/OWNER/REPO#42` in any other."""

    def __init__(self, project: Project, settings: GitHub, patience: float) -> None:
        self._project = project
        self._settings = settings
        self._patience = patience
        self._home = project_repository(project, settings)
        self._clients: dict[str, Client] = {}
        self._last_write = 0.0

    def fetch(self, ticket_id: str) -> Ticket:
        repository, number = self._locate(ticket_id)
        client = self._client(repository.host)
        response = client.send("GET", f"repos/{repository.name}/issues/{number}")
        if response.status_code == 404 and not client.send("GET", f"repos/{repository.name}").is_success:
            message = f"{repository.name} cannot be seen; it may be private."
            raise Refusal(UNREACHABLE, message, "Set GH_TOKEN (or GH_ENTERPRISE_TOKEN), or run `gh auth login`.")
        if response.status_code in (404, 410):
            fate = "does not exist" if response.status_code == 404 else "was deleted"
            raise Refusal(MISSING, f"{repository.name}#{number} {fate}.", "Check the number.")
        issue = client.read(response, _Issue)
        if issue.pull_request is not None:
            raise Refusal(MISSING, f"{repository.name}#{number} is a pull request.", "Give an issue's number.")
        # A renamed repository keeps its numbers; a transferred issue gets a new one.
        return _ticket(issue, ticket_id if issue.number == number else id_of_url(issue.html_url, self._home))

    def search(self, query: str) -> Iterator[Ticket]:
        repository = self.require_repository()
        client = self._client(repository.host)
        filters = _as_list_filters(query)
        if filters is None:  # the search API takes any query, but stops at a thousand
            state = "" if re.search(r"\b(is|state):(open|closed)", query) else " is:open"
            path, parameters = "search/issues", {"q": f"repo:{repository.name} is:issue{state} {query}"}
        else:
            path, parameters = f"repos/{repository.name}/issues", filters | {"direction": "asc"}
        response = client.send("GET", path, parameters | {"per_page": "100"})
        for _ in range(MOST_PAGES):
            issues = (
                _complete(client.read(response, _Found)) if filters is None else client.read(response, list[_Issue])
            )
            for issue in issues:
                if issue.pull_request is None:
                    elsewhere = filters is None and re.search(r"\b(repo|org|user):", query)
                    yield _ticket(issue, id_of_url(issue.html_url, self._home) if elsewhere else f"GH-{issue.number}")
            if "next" not in response.links:
                return
            response = client.send("GET", response.links["next"]["url"])
        raise Refusal(UNREACHABLE, f"There are over {MOST_PAGES} pages.", "Narrow the query.")

    def close(self, ticket: Ticket, status: str) -> None:
        repository, number = self._locate(ticket.id)
        client = self._client(repository.host)
        time.sleep(max(0, self._last_write + 1 - time.time()))  # GitHub asks for a second between writes
        change = {"state": "closed", "state_reason": "completed"}
        client.read(client.send("PATCH", f"repos/{repository.name}/issues/{number}", body=change), _Issue)
        self._last_write = time.time()

    def require_repository(self) -> Repository:
        return self._locate("GH-0")[0]

    def pull_request(self, owner: str | None, branch: str, base: str, title: str, report: str) -> str:
        """The address of the branch's open pull request. Of one that exists, only the report is brought up to date.

        `owner` is whose repository the branch was pushed to, which for a fork is not this one's.
        """
        repository = self.require_repository()
        client, path = self._client(repository.host), f"repos/{repository.name}/pulls"
        home = repository.name.partition("/")[0]
        is_fork = bool(owner and owner.lower() != home.lower())
        head = f"{owner if is_fork else home}:{branch}"
        known = client.read(client.send("GET", path, {"head": head, "state": "open"}), list[_Pull])
        theirs = (known[0].body or "") if known else ""
        # The first release wrote the report with no marks around it.
        theirs = "" if theirs.split() == report.split() else theirs
        room = max(_LONGEST_BODY - len(managed.without_block(theirs)), 100)
        body = managed.with_block(theirs, clip(report.rstrip(), room) + "\n")
        if not known:
            request = {"title": clip(title, 250), "body": body, "head": head if is_fork else branch, "base": base}
            return client.read(client.send("POST", path, body=request), _Pull).html_url
        if body != known[0].body:
            client.read(client.send("PATCH", f"{path}/{known[0].number}", body={"body": body}), _Pull)
        return known[0].html_url

    def _locate(self, ticket_id: str) -> tuple[Repository, int]:
        if foreign := re.fullmatch(r"([^/]+)/(.+)#(\d+)", ticket_id):
            return Repository(foreign[1], foreign[2]), int(foreign[3])
        if not self._home:
            fix = f"Add a GitHub remote, or set github.repo in {CONFIG}; for Enterprise, github.url or GH_HOST too."
            raise Refusal(UNREACHABLE, "No GitHub repository is known for this project.", fix)
        return self._home, int(ticket_id.removeprefix("GH-"))

    def _client(self, host: str) -> Client:
        if host not in self._clients:
            if not is_github(host, self._settings):
                raise Refusal(UNREACHABLE, f"{host} is not known to be GitHub.", "If it is, set GH_HOST.")
            token = token_for(host)
            address = api_address(host, self._settings)
            accept = "application/vnd.github+json"
            self._clients[host] = Client(self._project, address, token and f"Bearer {token}", self._patience, accept)
        return self._clients[host]


def id_of_url(url: str, home: Repository | None) -> str:
    _, _, host, owner, name, _, number, *_ = re.split(r"[/?#]", url)
    repository = (host.lower().removeprefix("www."), f"{owner}/{name}".lower())
    return (
        f"GH-{number}" if home and repository == (home.host, home.name.lower()) else f"{'/'.join(repository)}#{number}"
    )


def _as_list_filters(query: str) -> dict[str, str] | None:
    """The query as parameters of the plain listing, which has no cap, if it can be put so."""
    filters = {"state": "open"}
    for term in re.findall(r'(?:"[^"]*"|\S)+', query):
        key, _, value = term.replace('"', "").partition(":")
        name = _LIST_FILTERS.get(key)
        if not name or re.search("^$|[,@]", value) or (name == "state" and value not in ("open", "closed", "all")):
            return None
        filters[name] = f"{filters[name]},{value}" if name == "labels" and name in filters else value
    return filters


def _complete(found: _Found) -> list[_Issue]:
    if found.total_count > _SEARCH_CAP or found.incomplete_results:
        message = f"GitHub's search cannot list all {found.total_count} matches."
        raise Refusal(UNREACHABLE, message, "Narrow the query, or use only label:, state:, assignee: and author:.")
    return found.items


def _ticket(issue: _Issue, ticket_id: str) -> Ticket:
    labels = tuple(one_line(label if isinstance(label, str) else label.name) for label in issue.labels)
    kind = issue.type.name if issue.type else "bug" if "bug" in map(str.lower, labels) else ""
    title, url = plain_title(issue.title), one_line(issue.html_url)
    return Ticket(
        "github", ticket_id, title, url, issue.body or "", labels, one_line(kind).lower(), issue.state == "closed"
    )
