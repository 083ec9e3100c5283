"""What the work tree already holds, so that importing again adds nothing.

It goes by the record files as they were born, which every clone has and no verdict changes.
"""

from collections import defaultdict

from hardwon.deriver.exchange.importers.fitting import Fitted, lines_of
from hardwon.deriver.model.documents import CANDIDATES
from hardwon.deriver.model.documents.candidate import Addendum, Candidate, candidate_path, digest_in
from hardwon.deriver.store import survey
from hardwon.deriver.store.record_files import read_or_fail
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.identity import digest_of


class Holdings:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._paths: dict[str, list[str]] = defaultdict(list)
        self._said: dict[str, set[str] | None] = {}
        for path in survey.record_paths(workspace.repository):
            if path.startswith(CANDIDATES):
                self._paths[digest_in(path)].append(path)

    def has(self, fitted: Fitted) -> bool:
        """Whether its claim is here, with all that it says."""
        record = fitted.entry.record
        if record and candidate_path(record) in self._paths.get(digest_of(record), ()):
            return True
        said = self._said_of(fitted.digest)
        return said is not None and fitted.says <= said

    def add(self, fitted: Fitted) -> None:
        said = self._said_of(fitted.digest) or set()
        said.update(fitted.says)
        self._said[fitted.digest] = said

    def _said_of(self, digest: str) -> set[str] | None:
        if digest not in self._said:
            found = (read_or_fail(self._workspace, path) for path in self._paths.get(digest, ()))
            details = [part.detail for part in found if isinstance(part, Candidate | Addendum)]
            self._said[digest] = lines_of(details) if details else None
        return self._said[digest]
