"""How Claude Code writes a memory's file. Curation and the Markdown importer read it alike."""

import re
from typing import Any

from hardwon.deriver.model.documents import front_matter

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\r?\n(.*?)^---", re.DOTALL | re.MULTILINE)
_FIELD = re.compile(r"^[ \t]*(\w+):(.*)", re.MULTILINE)


def split(text: str) -> tuple[dict[str, Any], str]:
    """The front matter, if there is any, and the body."""
    try:
        return front_matter.split(text)
    except ValueError:
        # Agents write descriptions with a bare colon, which is not YAML.
        block = _FRONT_MATTER.match(text)
        if not block:
            return {}, text
        pairs = _FIELD.findall(block[1])
        return {key: value.strip().strip("\"'") for key, value in pairs}, text[block.end() :]


def is_named_for_the_user(name: str) -> bool:
    """Where a memory has no `type`, only its name says that it describes a person."""
    return re.match(r"user[-_.]", name) is not None
