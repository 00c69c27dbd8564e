"""Frameworks, entry points and layout, from a project's files."""

import json
import re
import tomllib
from collections import Counter
from contextlib import suppress
from pathlib import Path
from posixpath import basename

from isdlc.project.kinds import is_manifest, is_source
from isdlc.scan.files import is_test_like

_FRAMEWORKS = (
    "django flask fastapi starlette sqlalchemy celery click typer pydantic numpy pandas torch "
    "react vue svelte next express fastify electron prisma vite @angular/core @nestjs/core "
    "gin-gonic/gin labstack/echo spf13/cobra gorm tokio axum actix-web clap serde spring-boot quarkus hibernate"
)
_ENTRY_FILE = (
    r"(?:^|/)(?:__main__\.py|manage\.py|[aw]sgi\.py|main\.(?:py|go|rs|[jt]sx?)|bin/[^/]+\.rs|\w*Application\.java)$"
)


def frameworks(root: Path, files: list[str]) -> list[str]:
    own = [path for path in files if is_manifest(path) and path.count("/") < 2 and "lock" not in path]
    text = "\n".join((root / path).read_text("utf-8", "replace") for path in own if (root / path).is_file())
    declared = r"""(?im)(?:^\s*|["'>]|\.\w+/){}(?:["'<>=~!\[]|\s*[=<>v]|/v\d|-starter|$)"""
    return [name for name in _FRAMEWORKS.split() if re.search(declared.format(re.escape(name)), text)]


def entry_points(root: Path, files: list[str]) -> list[str]:
    found = []
    with suppress(OSError, ValueError, AttributeError):
        scripts = tomllib.loads((root / "pyproject.toml").read_text("utf-8-sig")).get("project", {}).get("scripts", {})
        found += [f"{name} ({target})" for name, target in scripts.items()]
    with suppress(OSError, ValueError, AttributeError):
        package = json.loads((root / "package.json").read_bytes())
        commands = package.get("bin")
        found += filter(None, [package.get("main"), *(commands.values() if isinstance(commands, dict) else [commands])])
    return [*map(str, found), *(path for path in files if re.search(_ENTRY_FILE, path) and not is_test_like(path))][:10]


def layout(files: list[str]) -> dict[str, int]:
    """The folders with the most source files."""
    folders = (
        "/".join(path.split("/")[:-1][: 2 if path.startswith("src/") else 1]) for path in filter(is_source, files)
    )
    return dict(
        Counter(f"{folder or '.'}/" for folder in folders if not basename(folder).startswith(".")).most_common(10)
    )
