"""One deadline for the whole hook. Windows has no alarm signal, so the work has its own thread."""

from __future__ import annotations

import _thread  # `threading` takes milliseconds to import

from hardwon.ledger.system.errors import HardwonError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

SECONDS = 2.0
_STACK_BYTES = 16 * 1024 * 1024
"""Some systems give a thread too little to parse deeply nested input."""


class MissedDeadlineError(HardwonError):
    """The work is still going on, and will end with the process."""


def run_within_deadline(work: Callable[[], None]) -> None:
    raised: list[BaseException] = []
    running = _thread.allocate_lock()

    def run() -> None:
        try:
            work()
        except BaseException as error:
            raised.append(error)
        finally:
            running.release()

    running.acquire()
    _thread.stack_size(_STACK_BYTES)
    _thread.start_new_thread(run, ())
    if not running.acquire(timeout=SECONDS):
        raise MissedDeadlineError(f"it missed its deadline of {SECONDS:g} seconds")
    if raised:
        raise raised[0]
