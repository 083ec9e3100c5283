"""The report: one self-contained page. Stored text enters it only as JSON, and is shown as text."""

import json
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from string import Template
from typing import Any

from hardwon.deriver import Overview, Step
from hardwon.deriver.model import ladder
from hardwon.deriver.model.record import STATUSES
from hardwon.ledger import VERSION
from hardwon.ledger.structure import plain
from hardwon.ledger.system.text import inert

# They share one scope, in this order.
_SCRIPTS = (
    "store",
    "parts",
    "globs",
    "map",
    "timeline",
    "outcomes",
    "overview",
    "search",
    "records",
    "advice",
    "history",
    "detail",
    "main",
)


def render(overview: Overview) -> str:
    style = _asset("report.css")
    script = '"use strict";\n' + "".join(_asset(f"{name}.js") for name in _SCRIPTS)
    policy = (
        f"default-src 'none'; script-src {_hashed(script)}; style-src {_hashed(style)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    data = json.dumps(_document(overview), ensure_ascii=False, separators=(",", ":"))
    # With no "<" in it, nothing can end the element that holds it.
    data = data.replace("<", "\\u003c")
    return Template(_asset("page.html")).substitute(
        policy=policy, style=style, script=script, data=data
    )


def _document(overview: Overview) -> dict[str, Any]:
    document = {
        "version": VERSION,
        "repository": overview.repository,
        "at": overview.at,
        "statuses": [status for status in STATUSES if status != "sighting"],
        "rungs": [(rung, reached_by) for rung, (reached_by, _) in ladder.TIERS.items()],
        "standings": [name for name, *_ in ladder.STANDINGS],
        "records": [_filled(plain(record), "contents") for record in overview.records],
        "claims": plain(overview.claims),
        "advice": plain(overview.advice),
        "histories": {
            digest: [_step(step) for step in steps] for digest, steps in overview.histories.items()
        },
        "additions": [_filled(plain(each), "hashes", "path") for each in overview.additions],
        "usage": {digest: plain(use) for digest, use in overview.usage.items()},
        "outcomes": plain(overview.outcomes),
        "subjects": plain(overview.subjects),
        "waiting_days": overview.waiting_days,
        "lists": {
            "waiting": overview.waiting,
            "recurring": overview.recurring,
            "stale": overview.stale,
            "unused": overview.unused,
            "unseen": overview.unseen,
        },
    }
    return {name: _inert(value) for name, value in document.items()}


def _step(step: Step) -> dict[str, Any]:
    # Only a vote's direction is shown, since the rest says whose it was.
    return _filled(plain(step) | {"vote": step.vote[:1]}, "verdict", "path")


def _filled(fields: dict[str, Any], *unshown: str) -> dict[str, Any]:
    """Drop the `unshown` fields and the empty ones, which would be half of a large page."""
    return {name: value for name, value in fields.items() if value and name not in unshown}


def _inert(value: Any) -> Any:
    """Escape the marks that reorder or hide text, which a browser obeys as a terminal does."""
    if isinstance(value, str):
        return inert(value)
    if isinstance(value, dict):
        return {inert(name): _inert(item) for name, item in value.items()}
    return [_inert(item) for item in value] if isinstance(value, list | tuple) else value


def _asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


def _hashed(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
