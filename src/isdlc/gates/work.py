"""The code under a build's gates: its trees, and the means to run the tests on any of them."""

from functools import cached_property

from isdlc.gates.record import Checkpoints
from isdlc.project.config import Config
from isdlc.project.layout import Project
from isdlc.project.secrets import Redactor
from isdlc.project.trees import Trees
from isdlc.proof.executor import Checkout, LocalExecutor
from isdlc.proof.model import Change, Claim, Policy, Proof
from isdlc.proof.prove import prove
from isdlc.proof.storage import Storage
from isdlc.proof.versions import Versions
from isdlc.runners.results import Run, without_parameters


class Work(Versions):
    def __init__(
        self,
        project: Project,
        settings: Config,
        checkpoints: Checkpoints,
        tree: str,
        checkout: Checkout,
        storage: Storage,
    ) -> None:
        self.policy = Policy.of(settings)
        super().__init__(Trees(project.root), self.policy, checkpoints.base, tree)
        self.project = project
        self.settings = settings
        self.checkpoints = checkpoints
        self.executor = LocalExecutor(project, self.policy, checkout, storage)
        self.is_a_try = False  # then its own tests' failing is answer enough
        self.proofs: dict[str, Proof] = {}  # by the kind of claim

    def prove(self, claim: Claim) -> Proof:
        if claim.kind not in self.proofs:
            change = Change(self.trees, self.base, self.head, self.checkpoints.red)
            self.proofs[claim.kind] = prove(change, claim, self.policy, self.executor)
        return self.proofs[claim.kind]

    def run(self, tree: str) -> Run:
        return self.executor.run(tree)

    @property
    def changes(self) -> dict[str, str]:
        return self.changes_since(self.base)

    @cached_property
    def _redact(self) -> Redactor:
        return Redactor(self.project.root)

    def published(self, text: str) -> str:
        """For the evidence and the report. A test's parameters are left out, since they can be anything."""
        return self._redact(without_parameters(text))

    def waived(self, code: str, subject: str) -> bool:
        return bool(self.checkpoints.waivers) and self.checkpoints.waives(code, subject, self.published(subject))
