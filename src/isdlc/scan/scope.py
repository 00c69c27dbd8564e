"""The size of a job: guessed from its request, and raised by its plan."""

import re
from typing import Literal

Scope = Literal["small", "medium", "large"]


def scope_of_request(text: str) -> Scope:
    """By how much is asked. A long traceback or listing asks for no more than a short one."""
    prose = re.sub(r"(?ms)^(?:> )?```.*?^(?:> )?```|^(?:> )?(?: {4}|\t|>>>).*?$|<!--.*?-->", "", text[:20_000])
    asks = (
        len(re.findall(r"(?m)^[> ]*(?:[-*+]|\d+[.)]) ", prose)) + len(re.findall(r"(?i);|\b(?:and|also)\b", prose)) / 3
    )
    sweeping = re.search(r"(?i)\b(?:migrat\w+|rewrit\w+|redesign\w*|everywhere|across (?:all|the)|throughout)\b", prose)
    size = asks + len(prose.split()) / 80 + 3 * bool(sweeping)
    return "small" if size < 3 else "medium" if size < 9 else "large"


def scope_of_plan(files: int, so_far: str | None) -> Scope:
    """A plan can raise the scope and never lowers it, since a hard change may touch few files."""
    return "large" if files >= 20 or so_far == "large" else "medium" if files > 5 or so_far == "medium" else "small"
