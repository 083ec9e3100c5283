"""Telling the files that a record was imported from, where it is no surprise to find its words."""

from collections.abc import Iterable
from pathlib import Path

from hardwon.deriver.model.record import Record

_SUFFIXES = {
    "markdown": (".md", ".markdown", ".mdx", ".mdc"),
    "amplifier": (".json",),
    "github-reviews": (".json",),
    "junit": (".xml",),
}


def outside_its_source(root: str, record: Record, files: Iterable[str]) -> list[str]:
    """Return those of `files` that `record` was not imported from."""
    tool, path = record.source.get("tool", ""), record.source.get("path", "")
    is_in_place = bool(path) and Path(root, path).exists()
    # A source that lay outside the repository, or has moved, is known by its name.
    name = record.source.get("name") or Path(path).name

    def is_own(file: str) -> bool:
        if file == path or (tool == "mulch" and ".mulch" in file.split("/")):
            return True
        is_inside = Path(file).is_relative_to(path) if is_in_place else name in file.split("/")
        return is_inside and file.lower().endswith((*_SUFFIXES.get(tool, ()), ".jsonl"))

    return [file for file in files if not is_own(file)]
