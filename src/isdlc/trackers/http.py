"""HTTP for trackers: credentials stay with their origin, and rate limits are obeyed within a bound."""

import time
from collections.abc import Mapping
from typing import Any, TypeVar

import httpx
import msgspec

from isdlc.project.errors import Refusal
from isdlc.project.layout import Project
from isdlc.project.text import clip, one_line
from isdlc.trackers.tracker import UNREACHABLE

Shape = TypeVar("Shape")
_TIMEOUT_SECONDS = 15
_MOST_REDIRECTS = 5
_MOST_TRIES = 3
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Client:
    def __init__(self, project: Project, base: str, authorization: str, patience: float, accept: str) -> None:
        try:
            self.base = httpx.URL(base.rstrip("/") + "/")
        except httpx.InvalidURL as error:
            raise Refusal("ERR-CONFIG-001", f"The tracker's address is not valid: {error}.", "Mend it.") from None
        if self.base.scheme != "https" and self.base.host not in _LOOPBACK:
            raise Refusal("ERR-CONFIG-001", f"{self.base.host} is not reached by https.", "Use an https:// address.")
        if not (authorization.isascii() and authorization.isprintable()):
            raise Refusal(UNREACHABLE, "The token holds characters that no token has.", "Copy it again.")
        self._project = project
        self._authorization = authorization
        self._patience = patience
        self._http = httpx.Client(headers={"User-Agent": "isdlc", "Accept": accept}, timeout=_TIMEOUT_SECONDS)

    def send(
        self, method: str, path: str, query: Mapping[str, Any] | None = None, body: object = None
    ) -> httpx.Response:
        url = self.base.join(path).copy_merge_params(query) if query else self.base.join(path)
        for tries in range(1, _MOST_TRIES + 1):
            response = self._follow(method, url, body)
            wait = _rate_limit_wait(response)
            if wait is None:
                break
            if wait > self._patience or tries == _MOST_TRIES:
                message = f"{self.base.host} is limiting our requests."
                raise Refusal(UNREACHABLE, message, f"Try again in {wait:.0f} seconds. A token raises the limit.")
            self._project.tell(f"rate limited; waiting {wait:.0f} seconds")
            time.sleep(wait)
        return response

    def read(self, response: httpx.Response, shape: type[Shape]) -> Shape:
        if not response.is_success:
            raise self.failure(response)
        try:
            return msgspec.json.decode(response.content, type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            message = f"{self.base.host} did not answer as a tracker does."
            raise Refusal(UNREACHABLE, message, "Check its address, and any proxy or login page before it.") from None

    def failure(self, response: httpx.Response) -> Refusal:
        said = response.text.replace(self._authorization.partition(" ")[2] or "\0", "[token]")
        detail = f": {clip(one_line(said), 300)}" if "json" in response.headers.get("content-type", "") else "."
        denied = response.status_code in (401, 403)
        fix = "Check the token and what it may do." if denied else "Check the request, or try again later."
        return Refusal(UNREACHABLE, f"{self.base.host} answered {response.status_code}{detail}", fix)

    def _follow(self, method: str, url: httpx.URL, body: object) -> httpx.Response:
        """By hand, since a library would turn a redirected write into a read and report success."""
        for _ in range(_MOST_REDIRECTS):
            if (url.scheme, url.netloc) != (self.base.scheme, self.base.netloc):
                message = f"{self.base.host} pointed to another origin, {url.host}, which was not followed."
                raise Refusal(UNREACHABLE, message, "If the tracker has moved, change its address.")
            headers = {"Authorization": self._authorization} if self._authorization else {}
            try:
                response = self._http.request(method, url, json=body, headers=headers)
            except httpx.HTTPError as error:
                message = f"{self.base.host} could not be reached ({type(error).__name__})."
                raise Refusal(UNREACHABLE, message, "Check the network.") from None
            if not response.has_redirect_location:
                return response
            url = url.join(response.headers["location"])
        raise Refusal(UNREACHABLE, f"{self.base.host} redirects without end.", "Check its address.")


def _rate_limit_wait(response: httpx.Response) -> float | None:
    status, headers = response.status_code, response.headers
    if status not in (403, 429, 503):
        return None
    if (after := headers.get("retry-after", "")).isdigit():
        return int(after)
    if headers.get("x-ratelimit-remaining") == "0" and (reset := headers.get("x-ratelimit-reset", "")).isdigit():
        return max(1, int(reset) - time.time())
    return 60 if status == 429 or "rate limit" in response.text.lower() else None
