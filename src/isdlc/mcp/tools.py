"""The tools, each a command with a few of its options. None approves, waives or merges."""

from typing import Any, NamedTuple

from isdlc.project.errors import USAGE_ERROR, Refusal

_TEXT, _FLAG = {"type": "string"}, {"type": "boolean"}


class Tool(NamedTuple):
    description: str
    subject: str = ""  # its required argument
    options: tuple[tuple[str, dict[str, Any]], ...] = ()

    def schema(self) -> dict[str, Any]:
        properties = ({self.subject: _TEXT} if self.subject else {}) | dict(self.options)
        return {"type": "object", "properties": properties} | ({"required": [self.subject]} if self.subject else {})


def _one_of(*values: str) -> dict[str, Any]:
    return {"type": "string", "enum": list(values)}


_TAKING = (("add", _FLAG), ("accept", _FLAG), ("from_start", _FLAG), ("yes", _FLAG))
TOOLS = {
    "add": Tool(
        "Add a backlog item. The first line is its title; #42 or PROJ-7 fetches a ticket.",
        "text",
        (("priority", _one_of("high", "medium", "low")), ("label", _TEXT), ("update", _FLAG), ("rename", _TEXT)),
    ),
    "list": Tool("List the open items.", "", (("words", _TEXT), ("all", _FLAG), ("ready", _FLAG))),
    "show": Tool("Show one item, by slug, number, ticket or title.", "item"),
    "scan": Tool("Rank the files that a change or bug will touch.", "text", (("top", {"type": "integer"}),)),
    "analyze": Tool(
        "Start or resume an item's analysis, and get its brief. After doing that, give the user's choice. "
        "yes means unattended.",
        "item",
        (("choice", _one_of("continue", "skip", "elaborate")), ("feedback", _TEXT), *_TAKING),
    ),
    "build": Tool(
        "Start or resume a gated build, and get its brief. For a bug, workflow is fix.",
        "item",
        (("workflow", _TEXT), ("light", _FLAG), *_TAKING),
    ),
    "next": Tool("Get the build's current brief.", "", (("part", {"type": "integer"}),)),
    "advance": Tool("Run the gate. Gives the next brief, or what to mend.", "", (("rerun", _FLAG),)),
    "gate_check": Tool("Run the gate without moving on."),
    "status": Tool("Say where the build stands."),
}


def to_argv(name: str, arguments: dict[str, Any]) -> list[str]:
    tool = TOOLS.get(name)
    allowed = tool.schema()["properties"] if tool else {}
    wrong = [
        key for key, value in arguments.items() if key not in allowed or value not in allowed[key].get("enum", [value])
    ]
    if not tool or wrong or (tool.subject and not arguments.get(tool.subject)):
        raise Refusal(USAGE_ERROR, f"{name} does not take that.", f"Its arguments are: {', '.join(allowed) or 'none'}.")
    options, positional = [], []
    for key, value in arguments.items():
        if key in (tool.subject, "words"):
            positional = ["--", str(value)]
        elif key == "choice" or value is True:
            options.append(f"--{(value if key == 'choice' else key).replace('_', '-')}")
        elif value not in (False, None):
            options.append(f"--{key}={value}")
    return [name.replace("_", "-"), *options, *positional]
