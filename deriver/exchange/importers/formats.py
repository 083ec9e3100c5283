"""The formats that can be imported. Only the reader that is asked for is loaded."""

from importlib import import_module
from itertools import islice
from pathlib import Path

from hardwon.deriver.exchange.importers.entry import Entry, Unreadable
from hardwon.ledger.system.errors import InputError

# format: (the module beside this one that has its `read(path)`, what the path names)
FORMATS = {
    "mulch": ("mulch", "a .mulch folder"),
    "markdown": ("markdown", "a Markdown file, or a folder of them"),
    "amplifier": ("amplifier", "claude-amplifier's amplifier.db, or its JSON export"),
    "github-reviews": ("github_reviews", "the JSON of: gh api repos/OWNER/REPO/pulls/comments"),
    "junit": ("junit", "a JUnit XML report"),
    "jsonl": ("jsonl", "a file written by: hardwon knowledge export jsonl"),
}


def read(
    format: str, path: Path, limit: int, *, root: Path = Path(), include_bots: bool = False
) -> list[Entry | Unreadable]:
    """Return a source's records, or refuse it if it has more than `limit`."""
    module, source = FORMATS[format]
    options: dict[str, dict[str, object]] = {
        "junit": {"root": root},
        "github-reviews": {"include_bots": include_bots},
    }
    if include_bots and format != "github-reviews":
        raise InputError("--include-bots is only for github-reviews", "leave it out")
    if not path.exists():
        raise InputError(f"{path} does not exist", f"give the path of {source}")
    # In a clone a link can lead anywhere. /dev/stdin is one too, but to what the caller pipes in.
    if path.is_symlink() and not path.is_fifo():
        raise InputError(f"{path} is a symbolic link", "if you trust where it leads, name that")
    reader = import_module(f"hardwon.deriver.exchange.importers.{module}")
    # A reader that can count without parsing spares the wait for a refusal.
    if not hasattr(reader, "count") or reader.count(path) <= limit:
        entries = list(islice(reader.read(path, **options.get(format, {})), limit + 1))
        if len(entries) <= limit:
            return entries
    raise InputError(f"an import is limited to {limit:,} records", "split it into parts")
