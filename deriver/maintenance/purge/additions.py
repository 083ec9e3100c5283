"""The files of other claims that add to a lesson, through a key or a merge."""

from collections.abc import Iterable, Iterator

from hardwon.deriver.model.documents.candidate import candidate_path
from hardwon.deriver.model.documents.verdict import Verdict
from hardwon.deriver.model.fold.claims import Document
from hardwon.deriver.store import access, lookup
from hardwon.deriver.workspace import Workspace


def offered(workspace: Workspace, digest: str) -> list[str]:
    return [each.path for each in access.ask(workspace, lambda db: lookup.additions(db, digest))]


def settled(documents: Iterable[Document], digest: str) -> Iterator[str]:
    """Those that a verdict on the claim accepted or dropped."""
    for document in documents:
        for target in document.targets if isinstance(document, Verdict) else ():
            if target.digest == digest:
                yield from map(candidate_path, (*target.covers, *target.drops))
