"""What follows from the ledger. `Knowledge` is the way in; the other names are its answers.

These names are the public API. They are imported on first use, because imports are most of the
time that a command takes.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.deriver.curation.approvals import Approval as Approval
    from hardwon.deriver.curation.items import Usage as Usage
    from hardwon.deriver.curation.proposals import Proposal as Proposal
    from hardwon.deriver.curation.reports import Applied as Applied
    from hardwon.deriver.curation.reports import Curation as Curation
    from hardwon.deriver.episodes.capture import Capture as Capture
    from hardwon.deriver.episodes.derivation import Derivation as Derivation
    from hardwon.deriver.episodes.handle import Episode as Episode
    from hardwon.deriver.episodes.listing import EpisodeSummary as EpisodeSummary
    from hardwon.deriver.exports.writing import Exported as Exported
    from hardwon.deriver.groups import Group as Group
    from hardwon.deriver.groups import Groups as Groups
    from hardwon.deriver.groups import Offer as Offer
    from hardwon.deriver.health.problems import Problem as Problem
    from hardwon.deriver.importers.pipeline import Imported as Imported
    from hardwon.deriver.knowledge import Knowledge as Knowledge
    from hardwon.deriver.overview import Overview as Overview
    from hardwon.deriver.purge import Purge as Purge
    from hardwon.deriver.recall.answers import Brief as Brief
    from hardwon.deriver.recall.answers import Preflight as Preflight
    from hardwon.deriver.recall.answers import Recall as Recall
    from hardwon.deriver.recall.answers import Result as Result
    from hardwon.deriver.record import Addition as Addition
    from hardwon.deriver.record import Record as Record
    from hardwon.deriver.record import Step as Step
    from hardwon.deriver.review.screening import Finding as Finding
    from hardwon.deriver.review.screening import Screening as Screening
    from hardwon.deriver.review.writing import Refusal as Refusal
    from hardwon.deriver.review.writing import Review as Review
    from hardwon.deriver.selection import Selection as Selection
    from hardwon.deriver.verification.outcomes import Verification as Verification
    from hardwon.deriver.verification.support import Shift as Shift
    from hardwon.ledger.errors import DailyLimitError as DailyLimitError
    from hardwon.ledger.errors import HardwonError as HardwonError
    from hardwon.ledger.errors import InputError as InputError
    from hardwon.ledger.errors import RefusedError as RefusedError
    from hardwon.ledger.errors import StorageError as StorageError
    from hardwon.ledger.reporter import Reporter as Reporter

_HOMES = {
    "Addition": "deriver.record",
    "Applied": "deriver.curation.reports",
    "Approval": "deriver.curation.approvals",
    "Brief": "deriver.recall.answers",
    "Capture": "deriver.episodes.capture",
    "Curation": "deriver.curation.reports",
    "DailyLimitError": "ledger.errors",
    "Derivation": "deriver.episodes.derivation",
    "Episode": "deriver.episodes.handle",
    "EpisodeSummary": "deriver.episodes.listing",
    "Exported": "deriver.exports.writing",
    "Finding": "deriver.review.screening",
    "Group": "deriver.groups",
    "Groups": "deriver.groups",
    "HardwonError": "ledger.errors",
    "Imported": "deriver.importers.pipeline",
    "InputError": "ledger.errors",
    "Knowledge": "deriver.knowledge",
    "Offer": "deriver.groups",
    "Overview": "deriver.overview",
    "Preflight": "deriver.recall.answers",
    "Problem": "deriver.health.problems",
    "Proposal": "deriver.curation.proposals",
    "Purge": "deriver.purge",
    "Recall": "deriver.recall.answers",
    "Record": "deriver.record",
    "Refusal": "deriver.review.writing",
    "RefusedError": "ledger.errors",
    "Reporter": "ledger.reporter",
    "Result": "deriver.recall.answers",
    "Review": "deriver.review.writing",
    "Screening": "deriver.review.screening",
    "Selection": "deriver.selection",
    "Shift": "deriver.verification.support",
    "Step": "deriver.record",
    "StorageError": "ledger.errors",
    "Usage": "deriver.curation.items",
    "Verification": "deriver.verification.outcomes",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module  # which a hook has no use for

    return getattr(import_module(f"hardwon.{_HOMES[name]}"), name)
