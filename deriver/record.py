"""A record as it stands now, which is what every listing gives."""

from attrs import field, frozen


@frozen(kw_only=True)
class Record:
    """`path` is from the root. `unresolved` is the evidence that counts for nothing."""

    id: str
    digest: str
    status: str
    kind: str
    class_: str
    about: str
    route: str
    statement: str
    detail: str = ""
    episode: str
    date: str
    evidence: tuple[str, ...] = ()
    path: str
    origin: str
    unresolved: tuple[str, ...] = ()
    severity: str | None = None
    applies_to: tuple[str, ...] = ()
    key: str | None = None
    source: dict[str, str] = field(factory=dict)
