"""The one source of the time, which `HARDWON_NOW` sets for tests and replays."""

import os

from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.quick_imports import UTC, datetime


def now() -> datetime:
    fixed = os.environ.get("HARDWON_NOW", "").strip()
    if not fixed:
        return datetime.now(UTC)
    try:
        return parse(fixed)
    except ValueError:
        raise InputError(
            "HARDWON_NOW is not an ISO 8601 time", "export HARDWON_NOW=2026-12-25T11:16:41Z"
        ) from None


def stamp(moment: datetime | None = None) -> str:
    """Return a time as it is stored: UTC, to the second."""
    return (moment or now()).replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def parse(text: str) -> datetime:
    """Read an ISO 8601 time. One without a zone is UTC, so that replays agree everywhere."""
    moment = datetime.fromisoformat(text)
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError as error:
        raise ValueError(str(error)) from None


def days_since(day: str | None) -> int:
    """Whole days from `day` to now; 0 if it is not a date."""
    try:
        return (now() - parse(day or "")).days
    except ValueError:
        return 0
