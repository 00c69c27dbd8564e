"""`merge`, `pr`, `claim` and `build --ready`."""

import os
from argparse import Namespace
from typing import TYPE_CHECKING

from isdlc.cli.answers import reply_with
from isdlc.cli.command import ITEM, argument, command, flag, item_names
from isdlc.cli.reply import BLOCKED, FINE, WAITING, Line, Reply, next_step, notes
from isdlc.project.errors import USAGE_ERROR, Refusal
from isdlc.project.layout import Project
from isdlc.project.text import clip, one_line

if TYPE_CHECKING:
    from isdlc.delivery.fleet import Fleet, Outcome

_STYLES = {"done": "good", "merged": "good", "waiting": "warn", "not started": "quiet"}


def refuse_agents(verb: str) -> None:
    if "ISDLC_PHASE" in os.environ:
        raise Refusal("ERR-BUILD-010", f"An agent may not {verb}.", "Leave that to the user.")


@command("Merge a finished item into its base, if the tests pass on the result", ITEM)
def merge(project: Project, args: Namespace) -> Reply:
    from isdlc.delivery.merge import merge

    refuse_agents("merge")
    return reply_with(merge(project, args.item))


@command("Push a finished item's branch, and open a pull request with its report", ITEM)
def pr(project: Project, args: Namespace) -> Reply:
    from isdlc.delivery.pull_request import open_pull_request

    refuse_agents("push")
    proposed = open_pull_request(project, args.item)
    return Reply(
        proposed._asdict(), lambda: [("good", proposed.url), *notes(proposed.notes), next_step("review it there")]
    )


@command(
    "Claim an item on the remote, so that no other runner takes it; with no item, list the claims",
    argument("item", nargs="?", metavar="ITEM", completer=item_names),
    flag("--release", "give the claim up, whoever holds it"),
)
def claim(project: Project, args: Namespace) -> Reply:
    from isdlc.delivery import claims

    if not args.item:
        held = claims.claims(project)
        return Reply(
            {"claims": held}, lambda: [("", "\n".join(held) or "No claims."), next_step("claim or release one")]
        )
    name = (claims.release if args.release else claims.claim)(project, args.item)
    lines = [
        ("good", f"{'Released' if args.release else 'Claimed'} {name}."),
        next_step(f"run `isdlc build {name}`"),
    ]
    return Reply({"item": name, "claimed": not args.release}, lambda: lines)


def build_ready(fleet: "Fleet", args: Namespace) -> Reply:
    def row(outcome: "Outcome") -> Line:
        cost = f" (${outcome.cost:.2f})" if outcome.cost else ""
        return _STYLES.get(
            outcome.state, "bad"
        ), f"{outcome.state:<12}{outcome.item}{cost}: {clip(one_line(outcome.detail), 200)}"

    if args.item:
        raise Refusal(USAGE_ERROR, "--ready takes no item.", "Leave out one or the other.")
    outcomes = fleet.run(lambda outcome: args.activity.log([row(outcome)]))
    states = [outcome.state for outcome in outcomes]
    tally = (
        ", ".join(f"{states.count(state)} {state}" for state in dict.fromkeys(states)) or "Nothing is ready to build"
    )
    unfinished = [outcome for outcome in outcomes if outcome.state not in ("done", "merged")]
    step = "see `isdlc status`, and run the same command to go on" if unfinished else "run `isdlc merge ITEM` for each"
    lines = [
        *map(row, outcomes),
        ("strong", f"{tally}. This run cost ${fleet.budget.cost:.2f}."),
        next_step(step if unfinished or "done" in states else "run `isdlc list`"),
    ]
    exit_code = BLOCKED if {"blocked", "failed"} & {*states} else WAITING if unfinished else FINE
    return Reply(
        {"items": [outcome._asdict() for outcome in outcomes], "cost": fleet.budget.cost}, lambda: lines, exit_code
    )
