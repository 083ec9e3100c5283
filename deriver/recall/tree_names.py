"""The names of the files that git tracks, cached until its index changes."""

from __future__ import annotations

import os
from collections import Counter

from hardwon.deriver.store import packing
from hardwon.ledger.system.errors import HardwonError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.ledger.system.repository import Repository

_MANY = 3


def shared_names(repository: Repository) -> frozenset[str]:
    """The endings, such as `types.ts` or `src/index.ts`, that many files have."""
    path, stamp = os.path.join(repository.local_state, "names"), repository.tracked_stamp()
    cached = packing.read_cache(path)
    if cached.get("stamp") == stamp:
        return frozenset(cached["shared"])
    from hardwon.ledger.system.git import Git

    try:
        files = [name.split("/") for name in Git(repository.root).tracked(".", ":!.hardwon")]
    except HardwonError:
        return frozenset()
    endings = Counter(
        "/".join(parts[-count:]) for parts in files for count in (1, 2) if count <= len(parts)
    )
    shared = frozenset(ending for ending, count in endings.items() if count >= _MANY)
    packing.write_cache(path, {"stamp": stamp, "shared": shared})
    return shared
