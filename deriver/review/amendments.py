"""From what a user typed to the fields that an amendment sets."""

from collections.abc import Mapping, Sequence

from hardwon.deriver.episodes.derivation import generated_among
from hardwon.deriver.episodes.notes import warn_of_missing_paths
from hardwon.deriver.model.documents.verdict import Value
from hardwon.deriver.model.record import AMENDABLE
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.input import bar
from hardwon.ledger.input.fields import FieldChecker
from hardwon.ledger.input.routes import route
from hardwon.ledger.input.vocabulary import CLASSES, choice
from hardwon.ledger.system.errors import InputError


def changes(
    workspace: Workspace, typed: Mapping[str, object], allow: Sequence[str]
) -> dict[str, Value]:
    """Check the typed fields and return them. None is no change, and "" clears a field."""
    given = {name: value for name, value in typed.items() if value is not None}
    if not given:
        raise InputError("nothing to amend", "give a field, as in: --statement TEXT")
    fields = {name: AMENDABLE["about" if name == "subject" else name] for name in given}
    flags = {name: bool(given.pop(name)) for name in fields if fields[name].type is bool}
    cleaned = FieldChecker(workspace.repository, workspace.settings, workspace.warn_once).clean(
        given,
        required=[name for name in given if fields[name].required],
        classes=bar.TEXT_CLASSES,
        allow=bar.parse_allowed(allow),
    )
    values = {name: cleaned.get(name, fields[name].type()) for name in given}
    if "class" in values:
        values["class"] = choice("class", values["class"], CLASSES)
    if subject := values.pop("subject", None):
        warn_of_missing_paths(workspace, [subject])
        generated = subject in generated_among(workspace, [subject])
        values |= {"about": subject, "route": route(subject, generated)}
    return values | flags
