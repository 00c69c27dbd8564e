"""Runs a command for another front, which gets the terminal's own words and no agent of ours."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from isdlc.cli.boundary import explain
from isdlc.cli.output import Activity, refusal_lines
from isdlc.cli.parser import command_for, parse, project_for
from isdlc.cli.reply import Line
from isdlc.project.errors import USAGE_ERROR, Refusal
from isdlc.project.layout import Project
from isdlc.project.text import printable


class Result(NamedTuple):
    text: str
    exit_code: int
    document: dict[str, Any]
    refusal: Refusal | None = None
    args: Namespace | None = None
    project: Project | None = None


def execute(argv: list[str], **context: bool) -> Result:
    try:
        args = parse(argv)
        vars(args).update(activity=Activity(), agent="none", **context)
        if getattr(args, "text", None) == ["-"] or getattr(args, "body_file", None) == "-":
            raise Refusal(USAGE_ERROR, "There is no standard input here.", "Give the text itself.")
        project = project_for(args, Path.cwd())
        reply = command_for(args).run(project, args)
        document = reply.document if isinstance(reply.document, dict) else {}
        return Result(_plain(reply.lines()), reply.exit_code, document, None, args, project)
    except Exception as failure:
        refusal, exit_code = explain(failure)
        return Result(_plain(refusal_lines(refusal)), exit_code, {}, refusal)


def _plain(lines: Sequence[Line]) -> str:
    return printable("\n".join(text for _, text in lines))
