"""Which GitHub repository a project is, and the token for it, by the conventions of `gh`."""

import os
import re
import shutil
import subprocess
from typing import NamedTuple
from urllib.parse import urlsplit

from isdlc.project import git
from isdlc.project.config import GitHub
from isdlc.project.layout import Project

_REMOTE = r"(?:(\w+)://)?(?:[^@/]+@)?([\w.-]+)(:\d+(?=/))?[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?"


class Repository(NamedTuple):
    host: str
    name: str  # owner/repository


def project_repository(project: Project, settings: GitHub) -> Repository | None:
    if named := os.environ.get("GH_REPO") or settings.repo:
        *_, host, owner, name = ["", "", *named.strip("/").split("/")]
        return Repository(host or _default_host(settings), f"{owner}/{name}")
    listing = git.ask(project.root, "remote", "--verbose") or ""
    remotes = [line.partition("\t")[0] for line in listing.splitlines()]
    for name in dict.fromkeys(name for name in ("upstream", "github", "origin", *remotes) if name in remotes):
        for found in _addresses(project, name, "url"):
            port = found[3] if found[3] and found[1] in ("http", "https") else ""
            host = found[2].lower().removeprefix("ssh.").removeprefix("www.") + port
            if is_github(host, settings):
                return Repository(host, found[4])
    return None


def owner_of_remote(project: Project, remote: str) -> str | None:
    """Whose repository a push to this remote goes to."""
    addresses = [*_addresses(project, remote, "pushurl"), *_addresses(project, remote, "url")]
    return addresses[0][4].partition("/")[0] if addresses else None


def _addresses(project: Project, remote: str, setting: str) -> list[re.Match[str]]:
    """As it is written and as `insteadOf` rewrites it, since either may be the one that names the host."""
    written = git.ask(project.root, "config", "--get", f"remote.{remote}.{setting}") or ""
    rewritten = written and git.ask(project.root, "ls-remote", "--get-url", "--", written)
    return [found for url in (rewritten or "", written) if (found := re.fullmatch(_REMOTE, url))]


def is_github(host: str, settings: GitHub) -> bool:
    """Any other host could be anyone's, and must see no token."""
    return _is_cloud(host) or host == _default_host(settings) or bool(_stored_token(host))


def api_address(host: str, settings: GitHub) -> str:
    if settings.url and host == urlsplit(settings.url).netloc and not _is_cloud(host):
        return f"{settings.url.rstrip('/')}/api/v3"
    return f"https://api.{host}" if _is_cloud(host) else f"https://{host}/api/v3"


def token_for(host: str) -> str:
    names = ("GH_TOKEN", "GITHUB_TOKEN") if _is_cloud(host) else ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
    return (next(filter(None, map(os.environ.get, names)), "") or _stored_token(host)).strip()


def _default_host(settings: GitHub) -> str:
    return (urlsplit(settings.url).netloc or os.environ.get("GH_HOST") or "github.com").lower()


def _is_cloud(host: str) -> bool:
    return host == "github.com" or host.endswith(".ghe.com")


def _stored_token(host: str) -> str:
    if not (program := shutil.which("gh")):
        return ""
    # Without the variables, which gh would hand out for any host that it is asked about.
    environment = {name: value for name, value in os.environ.items() if not re.fullmatch(r"G\w+_TOKEN", name)}
    done = subprocess.run(
        [program, "auth", "token", f"--hostname={host}"], env=environment, input="", capture_output=True, text=True
    )
    return "" if done.returncode else done.stdout.strip()
