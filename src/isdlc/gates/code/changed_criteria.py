"""A test proves the criterion that it was written for. Once that criterion is reworded, it proves it no longer."""

import hashlib
from collections.abc import Iterable, Iterator

from isdlc.gates.artifacts.requirements import criteria_of
from isdlc.gates.artifacts.strategy import strategy_of
from isdlc.gates.blocker import Blocker
from isdlc.gates.record import Proven
from isdlc.gates.subject import Subject
from isdlc.proof.names import as_test, file_of
from isdlc.proof.source import find_test
from isdlc.proof.versions import Versions


def proven_now(subject: Subject) -> Proven:
    texts = (criterion.text + criterion.details for criterion in criteria_of(subject))
    return proven(subject.code, texts, strategy_of(subject).named)


def proven(versions: Versions, texts: Iterable[str], tests: Iterable[str]) -> Proven:
    return Proven([_digest(text) for text in texts], [_digest_of_test(versions, test) for test in tests])


def check(subject: Subject) -> Iterator[Blocker]:
    work, named = subject.code, strategy_of(subject).tests
    known = work.checkpoints.proven
    for criterion in criteria_of(subject) if known.criteria else ():
        # Evidence has only the criterion's own line, so a reopened item is known by that.
        if {_digest(criterion.text + criterion.details), _digest(criterion.text)} & set(known.criteria):
            continue
        tests = named.get(criterion.id, [])
        if all(_digest_of_test(work, test) in known.tests for test in tests):
            yield Blocker(
                "criterion-changed",
                f"{criterion.id} has changed since its test was seen red, and {', '.join(tests)} has not.",
                "Give it a test that asserts what it says now; to change a frozen one, run `isdlc rollback 05`. "
                "If only its wording changed, keep the earlier words, or a person runs `isdlc waive --reason WHY`.",
                f"{criterion.id} as worded {_digest(criterion.text + criterion.details)[:6]}",
            )


def _digest(text: str) -> str:
    """Blind to spacing, letter case, emphasis and a full stop, which formatters and proofreaders change."""
    plain = "".join(text.casefold().replace("_", "").split()).rstrip(".")
    return hashlib.sha256(plain.encode("utf-8", "replace")).hexdigest()[:16]


def _digest_of_test(versions: Versions, test: str) -> str:
    """Of its body where that can be found, and otherwise of its whole file."""
    own = versions.trees.read(versions.head, file_of(test))
    for path in versions.changes_since(versions.base) if own is None else [file_of(test)]:
        if found := find_test(path, versions.trees.read(versions.head, path), as_test(test).name):
            return _digest(" ".join(found.fingerprint))
    return _digest(test if own is None else own)
