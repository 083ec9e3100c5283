"""What every public method is wrapped in."""

from collections.abc import Iterator
from contextlib import contextmanager

from hardwon.ledger.errors import StorageError


@contextmanager
def storage_errors() -> Iterator[None]:
    """Make every failure that leaves the library a HardwonError."""
    try:
        yield
    except OSError as error:
        raise StorageError.caused_by(error) from error
