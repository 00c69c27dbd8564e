"""An answer from the engine, as a reply."""

import msgspec

from isdlc.cli.reply import BLOCKED, FINE, WAITING, Line, Reply, next_step, notes
from isdlc.gates.blocker import bounded, describe_blockers
from isdlc.phases.answer import Answer

_EXIT_CODES = {"blocked": BLOCKED, "waiting": WAITING}
_STYLES = {"blocked": "bad", "waiting": "warn", "done": "good"}


def reply_with(answer: Answer, *, gate_ran: bool = True, progress: bool = False) -> Reply:
    """Blockers that are only remembered do not make a command fail."""
    exit_code = _EXIT_CODES.get(answer.state, FINE) if gate_ran or answer.state == "waiting" else FINE
    answer = msgspec.structs.replace(answer, blockers=bounded(answer.blockers))
    return Reply(msgspec.to_builtins(answer), lambda: _lines(answer, progress), exit_code)


def blocker_lines(answer: Answer) -> list[Line]:
    return [("", describe_blockers(answer.blockers))] if answer.blockers else []


def _lines(answer: Answer, progress: bool) -> list[Line]:
    lines: list[Line] = [(_STYLES.get(answer.state, "strong"), answer.summary)]
    for phase, passed in answer.phases.items() if progress else ():
        mark, style = ("x", "good") if passed else (">", "strong") if phase == answer.phase else (" ", "quiet")
        lines.append((style, f"  [{mark}] {phase}"))
    lines += [
        (_STYLES.get(one["state"], ""), "  {state:<8}{phase:<20}{item}\n    in {worktree}".format(**one))
        for one in answer.builds
    ]
    lines += notes(answer.notes)
    if answer.brief:
        lines.append(("", f"\n{answer.brief}\n"))
    if answer.blockers and (answer.brief or progress):
        lines.append(("bad", "The gate refused:"))
    return [*lines, *blocker_lines(answer), next_step(answer.next)]
