"""What can be checked of a finished build from its commits alone, with no test run."""

import re
from collections.abc import Iterator

from isdlc.delivery.rules import RULE_FILES
from isdlc.gates.artifacts.markdown import parse
from isdlc.gates.blocker import Blocker
from isdlc.gates.private import PRIVATE, private_in_commits
from isdlc.project import git
from isdlc.project.layout import EVIDENCE, ITEMS, REPORT, Project
from isdlc.project.text import clip, one_line
from isdlc.workflow.evidence.record import Evidence
from isdlc.workflow.evidence.report import render_report

FALSE = "evidence-false"


def way_back(evidence: Evidence) -> str:
    return f"On {evidence.branch}, {evidence.how_to_prove_again}."


def check_report(evidence: Evidence, report: str) -> Iterator[Blocker]:
    folder = f"{ITEMS}/{evidence.item}"
    for waiver in evidence.waivers:
        if not waiver.is_whole or not any(same_words(str(waiver), note) for note in evidence.attention):
            message = f"{folder}/{EVIDENCE} has a waiver of {waiver.code} that `isdlc waive` did not give."
            yield Blocker(FALSE, message, way_back(evidence))
    stored, rendered = (
        {_phrases(block.text): block.text for block in parse(text)} for text in (report, render_report(evidence))
    )
    if stored.keys() != rendered.keys():
        said = next((text for key, text in stored.items() if key not in rendered), "nothing")
        due = next((text for key, text in rendered.items() if key not in stored), "nothing")
        said, due = clip(one_line(said), 120), clip(one_line(due), 120)
        message = f'{folder}/{REPORT} says "{said}" where the evidence gives "{due}".'
        yield Blocker(FALSE, message, f"Restore it with git. {way_back(evidence)}")


def same_words(one: str, other: str) -> bool:
    return _bare(one) == _bare(other)


def _bare(text: str) -> str:
    """Without what a commit hook's formatter may change, and with bytes that are not UTF-8 as a file has them."""
    return re.sub(r"[\s_*\\]", "", text.encode("utf-8", "replace").decode())


def _phrases(text: str) -> tuple[str, ...]:
    """In no order, since a hook that sorts the keys of JSON reorders the lists that are rendered from it."""
    return tuple(sorted(re.split(r"[,:.]", _bare(text))))


def check_private(project: Project, builds: list[Evidence], start: str, tip: str) -> Iterator[Blocker]:
    waived = {w.subject for evidence in builds for w in evidence.waivers if w.code == PRIVATE and w.is_whole}
    for path, why in private_in_commits(project.root, [tip, f"^{start}"]).items():
        if path not in waived:
            fix = (
                f"On {builds[-1].branch}, `git reset {start[:12]}` takes its commits back and keeps every file. "
                f"Commit the work without this one, then {builds[-1].how_to_prove_again}."
            )
            yield Blocker(PRIVATE, f"A commit on the branch has {path}, and {why}.", fix)


def changed_rules(project: Project, base: str, start: str, tip: str) -> list[str]:
    """The files of settings and rules that the branch changes, in a way that the base has not."""

    def differing(commit: str) -> set[str]:
        options = ("-r", "-z", "--name-only", "--relative", "--no-renames")
        return set(git.split(git.git(project.root, "diff-tree", *options, commit, tip, "--", *RULE_FILES)))

    return sorted(differing(start) & differing(base))


def check_late_rules(project: Project, evidence: Evidence, base: str, start: str, tip: str) -> Iterator[Blocker]:
    """Once merged, these would be the base's rules, and no review has seen them."""
    path = f":(literal){ITEMS}/{evidence.item}/{EVIDENCE}"
    finish = git.git(project.root, "log", "-1", "--format=%H", "--no-show-signature", tip, "--", path) or start
    for name in set(changed_rules(project, base, start, tip)) & set(changed_rules(project, base, finish, tip)):
        if git.stored_text(project.root, f"{base}:./{name}") is not None:
            fix = f"Make that change on {evidence.base_branch} instead, or take it off this branch."
            yield Blocker("rules-changed", f"The branch changes {name} after its evidence.", fix)
