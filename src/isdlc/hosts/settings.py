"""Our hooks and deny rule in `.claude/settings.local.json`, beside whatever the user has there."""

import json
import sys
from copy import deepcopy
from pathlib import Path
from typing import Any

import isdlc
from isdlc.project.errors import Refusal
from isdlc.project.files import read_exact, read_text, write_atomic
from isdlc.project.layout import LOCAL_SETTINGS, STATE, Project

Settings = dict[str, Any]
DENY = f"Edit(/{STATE})"
SKILLS = "^(isdlc:)?isdlc(-approve|-waive)?$"
_BEFORE = "settings.before.json"
_SLOW_SECONDS = 1800  # these may run the test suite

# Matchers are narrow so that reading, searching and ordinary shell commands start no process.
_EVENTS: dict[str, list[tuple[str, Settings]]] = {
    "SessionStart": [("", {})],
    "UserPromptSubmit": [("", {})],
    "UserPromptExpansion": [(SKILLS, {"timeout": _SLOW_SECONDS})],
    "PreToolUse": [
        ("Edit|Write|MultiEdit|NotebookEdit|Agent|Task|CronCreate|ScheduleWakeup", {}),
        ("Skill", {"timeout": _SLOW_SECONDS}),
        ("Bash", {"if": "Bash(isdlc *)"}),
    ],
    "PostToolUse": [("Skill|AskUserQuestion", {"timeout": _SLOW_SECONDS})],
    "Stop": [("", {})],
}


def local_command() -> Settings:
    """No shell, no site-packages scan; and `-c`, because a missing script would exit 2 and block the host."""
    program = "import sys;sys.path.append(sys.argv[1]);from isdlc.hook.entry import main;main()"
    return {"command": sys.executable, "args": ["-I", "-S", "-c", program, str(Path(isdlc.__file__).parent.parent)]}


def hook_groups(command: Settings) -> Settings:
    return {
        event: [
            ({"matcher": matcher} if matcher else {}) | {"hooks": [{"type": "command", **command, **options}]}
            for matcher, options in groups
        ]
        for event, groups in _EVENTS.items()
    }


def load_settings(project: Project, name: str = LOCAL_SETTINGS) -> Settings:
    path = project.root / name
    try:
        settings = json.loads(read_text(path).strip() or "{}") if path.exists() else {}
        our_hooks(settings)
        settings.get("permissions", {}).get("deny", []).copy()
    except (ValueError, RecursionError) as error:
        raise _unreadable(name, str(error)) from None
    except (AttributeError, TypeError):
        raise _unreadable(name, "it is not in the shape that Claude Code expects") from None
    return dict(settings)


def our_hooks(settings: Settings) -> list[Settings]:
    groups = (group for groups in settings.get("hooks", {}).values() for group in groups)
    return [hook for group in groups for hook in group.get("hooks", []) if _is_ours(hook)]


def with_ours(settings: Settings) -> Settings:
    merged = without_ours(settings)
    for event, groups in hook_groups(local_command()).items():
        merged.setdefault("hooks", {}).setdefault(event, []).extend(groups)
    merged.setdefault("permissions", {}).setdefault("deny", []).append(DENY)
    return merged


def without_ours(settings: Settings) -> Settings:
    rest: Settings = deepcopy(settings)
    for event, groups in list(rest.get("hooks", {}).items()):
        for group in groups:
            group["hooks"] = [hook for hook in group.get("hooks", []) if not _is_ours(hook)]
        rest["hooks"][event] = [group for group in groups if group["hooks"]]
        _drop_if_empty(rest["hooks"], event)
    if DENY in (deny := rest.get("permissions", {}).get("deny", [])):
        deny.remove(DENY)
    _drop_if_empty(rest.get("permissions", {}), "deny")
    _drop_if_empty(rest, "hooks")
    _drop_if_empty(rest, "permissions")
    return rest


def install_settings(project: Project) -> bool:
    path, settings = project.root / LOCAL_SETTINGS, load_settings(project)
    if with_ours(settings) == settings:
        return False
    if path.exists() and not our_hooks(settings):
        write_atomic(project.cache() / _BEFORE, read_exact(path))
    _write(path, with_ours(settings))
    return True


def remove_settings(project: Project) -> bool:
    """If nothing else has changed since we came, the file gets its very bytes back."""
    path, settings = project.root / LOCAL_SETTINGS, load_settings(project)
    before, rest = project.cache() / _BEFORE, without_ours(settings)
    if not our_hooks(settings):
        return False
    if before.exists() and without_ours(load_settings(project, str(before))) == rest:
        write_atomic(path, read_exact(before))
    elif rest:
        _write(path, rest)
    else:
        path.unlink()
    before.unlink(missing_ok=True)
    return True


def _is_ours(hook: Settings) -> bool:
    return any("isdlc.hook.entry" in argument for argument in hook.get("args", []))


def _drop_if_empty(table: Settings, key: str) -> None:
    if key in table and not table[key]:
        del table[key]


def _write(path: Path, settings: Settings) -> None:
    write_atomic(path, json.dumps(settings, indent=2, ensure_ascii=False) + "\n")


def _unreadable(name: str, cause: str) -> Refusal:
    return Refusal("ERR-INIT-001", f"{name} cannot be read: {cause}.", "Mend it and try again. Nothing was changed.")
