"""GitHub and Jira as small servers on loopback."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

TOKEN = "not-a-real-token-123"


class Seen(NamedTuple):
    method: str
    path: str
    query: dict
    authorization: str | None
    body: object


class Server:
    def __init__(self):
        self.seen, self.next_replies, self.replies = [], [], []
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                url, sent = urlsplit(self.path), self.rfile.read(int(self.headers.get("content-length", 0)))
                query, body = dict(parse_qsl(url.query)), json.loads(sent) if sent else None
                outer.seen.append(seen := Seen(self.command, url.path, query, self.headers["authorization"], body))
                queued = outer.next_replies.pop(0) if outer.next_replies else None
                status, document, *headers = queued or outer.answer(seen)
                outer.replies.append((seen, status, document))
                data = b"" if document is None else json.dumps(document).encode()
                self.send_response(status)
                for name, value in {
                    "content-type": "application/json",
                    "content-length": len(data),
                    **dict(*headers),
                }.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

            do_GET = do_POST = do_PATCH = respond

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def answer(self, _seen):
        return 404, {"message": "Not Found"}

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def writes(self):
        return [(seen.method, seen.path, seen.body) for seen in self.seen if seen.method != "GET"]


class GitHub(Server):
    PAGE = 2

    def __init__(self):
        super().__init__()
        self.issues, self.pulls = {}, []

    def issue(self, number, title, repository="acme/app", **fields):
        api, when = f"{self.url}/api/v3/repos/{repository}", "2026-01-01T00:00:00Z"
        links = {f"{kind}_url": f"{api}/issues/{number}/{kind}" for kind in ("labels", "comments", "events")}
        nulls = dict.fromkeys(("assignee", "closed_at", "milestone", "user", "body"))
        self.issues[repository, number] = {
            **links,
            **nulls,
            "id": number,
            "node_id": "I_x",
            "number": number,
            "title": title,
            "state": "open",
            "labels": [],
            "locked": False,
            "comments": 0,
            "author_association": "NONE",
            "created_at": when,
            "updated_at": when,
            "url": f"{api}/issues/{number}",
            "repository_url": api,
            "html_url": f"{self.url}/{repository}/issues/{number}",
            **fields,
        }

    def pull_request(self, number):
        self.issue(number, "A pull request", pull_request=dict.fromkeys(("url", "html_url", "diff_url", "patch_url")))

    def answer(self, seen):
        path = seen.path.removeprefix("/api/v3").replace("/repositories/1/", "/repos/acme/app/")
        if seen.authorization != f"Bearer {TOKEN}":  # the repository is private
            return super().answer(seen)
        if (one := re.fullmatch(r"/repos/(.+)/issues/(\d+)", path)) and (one[1], int(one[2])) in self.issues:
            self.issues[one[1], int(one[2])] |= seen.body or {}
            return 200, self.issues[one[1], int(one[2])]
        if path == "/repos/acme/app/pulls" and seen.method == "GET":
            return 200, [pull for pull in self.pulls if seen.query["head"] in (pull["head"], f"acme:{pull['head']}")]
        if path == "/repos/acme/app/pulls":
            number = len(self.pulls) + 1
            self.pulls.append(seen.body | {"number": number, "html_url": f"{self.url}/acme/app/pull/{number}"})
            return 201, self.pulls[-1]
        if path.startswith("/repos/acme/app/pulls/"):
            pull = self.pulls[int(path.rpartition("/")[2]) - 1]
            pull |= seen.body or {}
            return 200, pull
        if path == "/search/issues":
            word = seen.query["q"].split()[-1]
            found = [issue | {"score": 1} for issue in self.issues.values() if word in issue["title"]]
            return 200, {
                "total_count": len(found),
                "incomplete_results": False,
                "items": found,
                "search_type": "lexical",
            }
        if path == "/repos/acme/app/issues":
            page, issues = int(seen.query.get("page", 1)), list(self.issues.values())
            link = {"link": f'<{self.url}/api/v3/repositories/1/issues?page={page + 1}>; rel="next"'}
            return (
                200,
                issues[(page - 1) * self.PAGE : page * self.PAGE],
                link if page * self.PAGE < len(issues) else {},
            )
        return (200, {}) if path == "/repos/acme/app" else super().answer(seen)


class Jira(Server):
    def __init__(self, cloud):
        super().__init__()
        self.cloud, self.issues = cloud, {}
        self.finishes, self.transition_name = ["Shipped"], "Move"

    def issue(self, key, summary, **fields):
        status = {"name": "To Do", "statusCategory": {"key": "new"}}
        self.issues[key] = {"key": key, "fields": {"summary": summary, "description": None, "status": status, **fields}}

    def answer(self, seen):
        from base64 import b64encode

        basic = "Basic " + b64encode(f"me@example.invalid:{TOKEN}".encode()).decode()
        known = seen.authorization == (basic if self.cloud else f"Bearer {TOKEN}")
        issues = self.issues if known else {}  # a bad token is taken for none
        path = seen.path.removeprefix("/rest/api/3/" if self.cloud else "/jira/rest/api/2/")
        if path == "myself":
            return (200, {"displayName": "Me"}) if known else (401, None)
        if path == ("search/jql" if self.cloud else "search"):
            start = int(seen.query.get("nextPageToken" if self.cloud else "startAt", 0))
            page = {"issues": list(issues.values())[start : start + 2]}
            more = {"nextPageToken": str(start + 2)} if start + 2 < len(issues) else {}
            return 200, page | (more if self.cloud else {"startAt": start, "maxResults": 2, "total": len(issues)})
        kind, key, *rest = [*path.split("/"), ""]
        if kind != "issue" or key not in issues:
            return 404, {"errorMessages": ["Issue does not exist"]}
        if rest != ["transitions", ""]:
            return 200, issues[key]
        targets = [("Doing", "indeterminate"), *((name, "done") for name in self.finishes)]
        steps = [
            {"id": str(n), "name": self.transition_name, "to": {"name": name, "statusCategory": {"key": k}}}
            for n, (name, k) in enumerate(targets)
        ]
        if seen.method == "GET":
            return 200, {"transitions": steps}
        issues[key]["fields"]["status"] = steps[int(seen.body["transition"]["id"])]["to"]
        return 204, None
