"""Keeping Prettier away from the records and exported rules, most of which it would rewrite."""

import os
import re
from typing import ClassVar

from attrs import frozen

from hardwon.cli.install.draft import Draft
from hardwon.ledger.system import files
from hardwon.ledger.system.repository import Repository

_LINES = (
    "# Written by `hardwon init`: exported rules and records must keep their bytes.",
    ".claude/rules/hardwon-*",
    ".github/instructions/hardwon-*",
    ".hardwon/",
)
_OURS = r"\r?\n".join(map(re.escape, _LINES))
_IGNORED = re.compile(r"(?m)^(?:/|\*\*/)?\.hardwon(?:/|/\*\*?)?\s*$")
_ITS_FILES = (".prettierrc", ".prettierignore", "prettier.config.")
_MAY_NAME_IT = ("package.json", "package.yaml", ".pre-commit-config.yaml")
_LARGEST = 1024 * 1024


@frozen
class PrettierIgnore:
    what: ClassVar[str] = "ignore .hardwon/"
    name: ClassVar[str] = ".prettierignore"

    def add(self, draft: Draft) -> None:
        if _IGNORED.search(draft.text):
            return
        lines = draft.newline.join(_LINES)
        if not draft.text:
            draft.begin(lines + "\n")
        elif draft.text.endswith("\n"):
            draft.text += lines + draft.newline
        else:  # it keeps its lack of a final newline, so that `remove` can restore that
            draft.text += draft.newline + lines

    def remove(self, draft: Draft) -> None:
        draft.text = re.sub(rf"(?m)^{_OURS}\r?\n|(?:\r?\n|\A){_OURS}\Z", "", draft.text)
        if not draft.text:
            draft.end()


def uses_prettier(repository: Repository) -> bool:
    if any(name.startswith(_ITS_FILES) for name in os.listdir(repository.root)):
        return True
    return any(_names_it(os.path.join(repository.root, name)) for name in _MAY_NAME_IT)


def _names_it(path: str) -> bool:
    try:
        return b"prettier" in files.read_plain_file(path, _LARGEST)
    except (OSError, ValueError):
        return False
