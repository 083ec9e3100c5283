"""What follows from the ledger. `Knowledge` is the way in; the other names are its answers.

`__init__.pyi` lists the public API. Each name is imported on first use, because imports are most of
the time that a command takes.
"""

from hardwon.ledger import from_the_stub


def __getattr__(name: str) -> object:
    return from_the_stub(__name__, __file__, name)
