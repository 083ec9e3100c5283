# The public API. `__init__.py` imports each name from the module that its line gives.
from hardwon.ledger.events import CommandFlipped as CommandFlipped
from hardwon.ledger.events import CommandRan as CommandRan
from hardwon.ledger.events import DecisionRecorded as DecisionRecorded
from hardwon.ledger.events import Event as Event
from hardwon.ledger.events import KnowledgeDerived as KnowledgeDerived
from hardwon.ledger.events import LessonRecalled as LessonRecalled
from hardwon.ledger.events import Note as Note
from hardwon.ledger.events import NoteImported as NoteImported
from hardwon.ledger.events import ObservationRecorded as ObservationRecorded
from hardwon.ledger.events import QuestionResolved as QuestionResolved
from hardwon.ledger.events import RepositoryChecked as RepositoryChecked
from hardwon.ledger.events import Served as Served
from hardwon.ledger.events import SessionEnded as SessionEnded
from hardwon.ledger.events import SessionStarted as SessionStarted
from hardwon.ledger.events import TrapRepeated as TrapRepeated
from hardwon.ledger.events import UnknownEvent as UnknownEvent
from hardwon.ledger.events import VerdictRecorded as VerdictRecorded
from hardwon.ledger.hook_events import CommandFailed as CommandFailed
from hardwon.ledger.hook_events import CommandReminded as CommandReminded
from hardwon.ledger.hook_events import CommandWarned as CommandWarned
from hardwon.ledger.hook_events import GuardHeld as GuardHeld
from hardwon.ledger.hook_events import GuardReleased as GuardReleased
from hardwon.ledger.hook_events import LessonMatched as LessonMatched
from hardwon.ledger.hook_events import LessonUnloaded as LessonUnloaded
from hardwon.ledger.hook_events import NotePurged as NotePurged
from hardwon.ledger.hook_events import SessionResumed as SessionResumed
from hardwon.ledger.hook_events import TurnSummarised as TurnSummarised
from hardwon.ledger.library import Episode as Episode
from hardwon.ledger.library import Ledger as Ledger
from hardwon.ledger.system.errors import HardwonError as HardwonError
from hardwon.ledger.system.errors import InputError as InputError
from hardwon.ledger.system.errors import RefusedError as RefusedError
from hardwon.ledger.system.errors import StorageError as StorageError

VERSION: str
FORMAT: int
STORE: str
