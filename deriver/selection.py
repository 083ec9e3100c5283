"""The filters that commands share for picking records."""

from __future__ import annotations

from attrs import frozen

from hardwon.deriver.record import Record
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import globs
from hardwon.ledger.events import KINDS
from hardwon.ledger.fields import choice
from hardwon.ledger.routes import ROUTES, is_path
from hardwon.ledger.subjects import parse_subject

RECORD_KINDS = (*KINDS, "decision", "fact")


@frozen(kw_only=True)
class Selection:
    about: str | None = None
    route: str | None = None
    kind: str | None = None

    @classmethod
    def parse(
        cls, workspace: Workspace, *, about: str | None, route: str | None, kind: str | None
    ) -> Selection:
        return cls(
            about=None if about is None else parse_subject(about, workspace.repository),
            route=None if route is None else choice("route", route, ROUTES),
            kind=None if kind is None else choice("kind", kind, RECORD_KINDS),
        )

    def admits(self, record: Record) -> bool:
        return (
            self.route in (None, record.route)
            and self.kind in (None, record.kind)
            and self.covers(record.about)
        )

    def covers(self, subject: str) -> bool:
        """`about` may be a folder or a glob."""
        if self.about in (None, subject):
            return True
        return is_path(subject) and globs.covers(self.about or ".", subject)
