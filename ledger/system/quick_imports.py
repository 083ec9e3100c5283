"""The C halves of two standard modules, which every hook would otherwise wait for.

Python 3.11's `datetime` first builds slow twins of its classes and throws them away, which takes
1.2 ms. `sqlite3` adds only date adapters to its C half, and imports `datetime` for them: 2 ms.
A private module that saves under a millisecond does not belong here.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from datetime import UTC, datetime
else:
    import _sqlite3 as sqlite3
    from _datetime import UTC, datetime

__all__ = ["UTC", "datetime", "sqlite3"]
