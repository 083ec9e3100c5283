"""The skills that tell an agent when and how to observe, and how to help with curation."""

from importlib import resources
from typing import ClassVar

from attrs import frozen

from hardwon.cli.install.draft import Draft

_MARK = "<!-- Written by `hardwon init`"


@frozen
class Skill:
    what: ClassVar[str] = "skill"
    name: str
    source: str
    """The file in this package that it is a copy of."""

    def add(self, draft: Draft) -> None:
        if not draft.exists or _is_ours(draft):
            text = resources.files("hardwon.cli.install").joinpath(self.source).read_text("utf-8")
            draft.exists, draft.text = True, text.replace("\n", draft.newline)

    def remove(self, draft: Draft) -> None:
        if _is_ours(draft):
            draft.end()


def skills(observing_file: str) -> tuple[Skill, Skill]:
    """An agent looks for each skill in a folder of its own, named for it."""
    curating_file = observing_file.replace("/hardwon/", "/hardwon-curate/")
    return Skill(observing_file, "SKILL.md"), Skill(curating_file, "CURATE.md")


def _is_ours(draft: Draft) -> bool:
    if _MARK not in draft.text:
        draft.notes.append(f"{draft.name}: left as it is, since it was written by hand")
    return _MARK in draft.text
