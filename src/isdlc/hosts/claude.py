"""What Claude Code is given, as files in a project or as a plugin, from the one source."""

import json
from importlib.metadata import metadata
from pathlib import Path

from isdlc.hosts.placing import Piece
from isdlc.hosts.settings import hook_groups
from isdlc.project import managed
from isdlc.project.content import PACKAGED, read_content
from isdlc.project.errors import Refusal
from isdlc.project.files import read_text, write_atomic
from isdlc.project.layout import Project

_IMPORT = "@AGENTS.md\n"


def skills_and_agents(project: Project) -> dict[str, str]:
    source = PACKAGED / "claude"
    names = sorted(file.relative_to(source).as_posix() for file in source.glob("*/**/*.md"))
    return {name: read_content(project, f"claude/{name}") for name in names}


def intents(project: Project) -> str:
    return read_content(project, "claude/block.md")


def pieces(project: Project) -> list[Piece]:
    return [
        Piece(".claude/.gitignore", "/settings.local.json\n", is_block=True),
        *(Piece(f".claude/{name}", text) for name, text in skills_and_agents(project).items()),
        Piece("CLAUDE.md", (_IMPORT if _would_hide_agents_file(project) else "") + intents(project), is_block=True),
    ]


def _would_hide_agents_file(project: Project) -> bool:
    """Claude Code reads AGENTS.md only where there is no CLAUDE.md."""
    file = project.root / "CLAUDE.md"
    text = read_text(file) if file.exists() else ""
    only_ours = not managed.without_block(text).strip() or _IMPORT in (managed.block_in(text) or "")
    agents = project.root / "AGENTS.md"
    return (
        only_ours
        and agents.exists()
        and bool(managed.without_block(read_text(agents)).strip())
        and not file.is_symlink()
    )


def write_plugin(project: Project, folder: Path) -> list[str]:
    if folder.exists() and any(folder.iterdir()) and not (folder / "skills/isdlc").exists():
        raise Refusal("ERR-INIT-002", f"{folder} is not empty.", "Name a new folder.")
    package = metadata("isdlc")
    manifest = {
        "name": "isdlc",
        "version": package["Version"],
        "description": package["Summary"],
        "author": {"name": "The isdlc contributors"},
        "license": "MIT",
    }
    hooks = {"hooks": hook_groups({"command": "isdlc", "args": ["hook", "--plugin"]})}
    documents = {".claude-plugin/plugin.json": manifest, "hooks/hooks.json": hooks}
    files = {name: text.replace("`sdlc-", "`isdlc:sdlc-") for name, text in skills_and_agents(project).items()}
    files |= {name: json.dumps(document, indent=2) + "\n" for name, document in documents.items()}
    for name, text in files.items():
        write_atomic(folder / name, text)
    return list(files)
