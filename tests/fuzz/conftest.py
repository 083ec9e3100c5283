import signal

import pytest

from fuzz.mutations import SCALE


@pytest.fixture(autouse=True)
def no_hang():
    """Ends an endless loop. It counts processor time, so a busy machine cannot set it off."""
    if not hasattr(signal, "setitimer"):
        yield
        return
    before = signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail("it hangs"))
    signal.setitimer(signal.ITIMER_VIRTUAL, 60 + 2 * SCALE)
    yield
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    signal.signal(signal.SIGVTALRM, before)
