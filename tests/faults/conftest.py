import signal

import pytest

from hardwon.ledger.system.git import Git

pytest.register_assert_rewrite(
    *(f"faults.{name}" for name in ("scenarios", "agents", "learning", "lessons", "other_stores")),
    "faults.trials",
)

_UNCHANGING = ("log", "rev-list", "config", "check-attr")
_CHANGING = "fetch.unpackLimit"


@pytest.fixture(autouse=True)
def quick_repeats(monkeypatch):
    """Over a thousand runs, do once what no fault can change."""
    run, answers = Git.run, {}

    def remembered(git, *arguments, **options):
        key = repr((vars(git), arguments, options))
        if key not in answers or arguments[0] not in _UNCHANGING or _CHANGING in arguments:
            answers[key] = run(git, *arguments, **options)
        return answers[key]

    def finished(git, *arguments, start=Git.start):
        """Or the number of looks at a growing fetch would depend on the machine's speed."""
        process = start(git, *arguments)
        process.wait()
        return process

    monkeypatch.setattr(Git, "run", remembered)
    monkeypatch.setattr(Git, "start", finished)
    # `session run` would leave its handlers in this process.
    monkeypatch.setattr(signal, "signal", lambda number, _: signal.getsignal(number))
