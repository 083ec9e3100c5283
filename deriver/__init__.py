"""What follows from the ledger. `Knowledge` is the way in; the other names are its answers.

These names are the public API. They are imported on first use, because imports are most of the
time that a command takes.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.deriver.curation.proposals import Approval as Approval
    from hardwon.deriver.curation.proposals import Proposal as Proposal
    from hardwon.deriver.curation.reports import Applied as Applied
    from hardwon.deriver.curation.reports import Curation as Curation
    from hardwon.deriver.curation.usage import Counts as Counts
    from hardwon.deriver.curation.usage import Outcomes as Outcomes
    from hardwon.deriver.curation.usage import Usage as Usage
    from hardwon.deriver.episodes.capture import Capture as Capture
    from hardwon.deriver.episodes.derivation import Derivation as Derivation
    from hardwon.deriver.episodes.handle import Episode as Episode
    from hardwon.deriver.episodes.listing import EpisodeSummary as EpisodeSummary
    from hardwon.deriver.exchange.exports.updating import Exported as Exported
    from hardwon.deriver.exchange.importers.discovery import Source as Source
    from hardwon.deriver.exchange.importers.pipeline import Imported as Imported
    from hardwon.deriver.exchange.importers.transcripts import ImportedTraps as ImportedTraps
    from hardwon.deriver.exchange.stores.sharing import Shared as Shared
    from hardwon.deriver.exchange.stores.subscribing import Store as Store
    from hardwon.deriver.exchange.stores.subscribing import Stores as Stores
    from hardwon.deriver.knowledge import Knowledge as Knowledge
    from hardwon.deriver.maintenance.changes import Changes as Changes
    from hardwon.deriver.maintenance.check import Problem as Problem
    from hardwon.deriver.maintenance.known_traps import KnownTrap as KnownTrap
    from hardwon.deriver.maintenance.overview import Overview as Overview
    from hardwon.deriver.maintenance.purge import Purge as Purge
    from hardwon.deriver.maintenance.recheck import Doubt as Doubt
    from hardwon.deriver.maintenance.recheck import Doubted as Doubted
    from hardwon.deriver.maintenance.recheck import Recheck as Recheck
    from hardwon.deriver.model.changes import Change as Change
    from hardwon.deriver.model.record import Addition as Addition
    from hardwon.deriver.model.record import Record as Record
    from hardwon.deriver.model.record import Result as Result
    from hardwon.deriver.model.record import Step as Step
    from hardwon.deriver.recall.answers import Brief as Brief
    from hardwon.deriver.recall.answers import Preflight as Preflight
    from hardwon.deriver.recall.answers import Recall as Recall
    from hardwon.deriver.recall.backtest import Backtest as Backtest
    from hardwon.deriver.recall.backtest import MatchedLine as MatchedLine
    from hardwon.deriver.recall.groups import Group as Group
    from hardwon.deriver.recall.groups import Groups as Groups
    from hardwon.deriver.recall.groups import Offer as Offer
    from hardwon.deriver.review.screening import Finding as Finding
    from hardwon.deriver.review.screening import Screening as Screening
    from hardwon.deriver.review.verdict_files import Refusal as Refusal
    from hardwon.deriver.review.verdict_files import Review as Review
    from hardwon.deriver.store.selection import Selection as Selection
    from hardwon.deriver.verification.support import Shift as Shift
    from hardwon.deriver.verification.verify import Verification as Verification
    from hardwon.ledger.system.errors import DailyLimitError as DailyLimitError
    from hardwon.ledger.system.errors import HardwonError as HardwonError
    from hardwon.ledger.system.errors import InputError as InputError
    from hardwon.ledger.system.errors import RefusedError as RefusedError
    from hardwon.ledger.system.errors import Reporter as Reporter
    from hardwon.ledger.system.errors import StorageError as StorageError

_HOMES = {
    "Addition": "deriver.model.record",
    "Applied": "deriver.curation.reports",
    "Approval": "deriver.curation.proposals",
    "Backtest": "deriver.recall.backtest",
    "Brief": "deriver.recall.answers",
    "Capture": "deriver.episodes.capture",
    "Change": "deriver.model.changes",
    "Changes": "deriver.maintenance.changes",
    "Counts": "deriver.curation.usage",
    "Curation": "deriver.curation.reports",
    "DailyLimitError": "ledger.system.errors",
    "Derivation": "deriver.episodes.derivation",
    "Doubt": "deriver.maintenance.recheck",
    "Doubted": "deriver.maintenance.recheck",
    "Episode": "deriver.episodes.handle",
    "EpisodeSummary": "deriver.episodes.listing",
    "Exported": "deriver.exchange.exports.updating",
    "Finding": "deriver.review.screening",
    "Group": "deriver.recall.groups",
    "Groups": "deriver.recall.groups",
    "HardwonError": "ledger.system.errors",
    "Imported": "deriver.exchange.importers.pipeline",
    "ImportedTraps": "deriver.exchange.importers.transcripts",
    "InputError": "ledger.system.errors",
    "Knowledge": "deriver.knowledge",
    "KnownTrap": "deriver.maintenance.known_traps",
    "MatchedLine": "deriver.recall.backtest",
    "Offer": "deriver.recall.groups",
    "Outcomes": "deriver.curation.usage",
    "Overview": "deriver.maintenance.overview",
    "Preflight": "deriver.recall.answers",
    "Problem": "deriver.maintenance.check",
    "Proposal": "deriver.curation.proposals",
    "Purge": "deriver.maintenance.purge",
    "Recall": "deriver.recall.answers",
    "Recheck": "deriver.maintenance.recheck",
    "Record": "deriver.model.record",
    "Refusal": "deriver.review.verdict_files",
    "RefusedError": "ledger.system.errors",
    "Reporter": "ledger.system.errors",
    "Result": "deriver.model.record",
    "Review": "deriver.review.verdict_files",
    "Screening": "deriver.review.screening",
    "Selection": "deriver.store.selection",
    "Shared": "deriver.exchange.stores.sharing",
    "Shift": "deriver.verification.support",
    "Source": "deriver.exchange.importers.discovery",
    "Step": "deriver.model.record",
    "StorageError": "ledger.system.errors",
    "Store": "deriver.exchange.stores.subscribing",
    "Stores": "deriver.exchange.stores.subscribing",
    "Usage": "deriver.curation.usage",
    "Verification": "deriver.verification.verify",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module  # which a hook has no use for

    return getattr(import_module(f"hardwon.{_HOMES[name]}"), name)
