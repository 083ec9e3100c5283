"""Changing a memory folder in steps that can be undone.

A step is written down before anything moves, and marked finished after. One that was cut short
is taken back by the next change. The journal lies with the archived files, so it outlives a clone.
"""

import os
from pathlib import Path

import cattrs
from attrs import Factory, define
from cattrs.preconf.json import make_converter

from hardwon.deriver.exchange.claude.memory_format import INDEX, Index, Line, is_topic, with_summary
from hardwon.ledger.system import files
from hardwon.ledger.system.errors import HardwonError, Reporter

ASIDE = ".hardwon-archive"


@define
class _Step:
    number: int
    archived: list[str]
    reworded: str = ""
    """The memory whose line was rewritten, from `before` to `after`."""
    before: str = ""
    after: str = ""
    finished: bool = False

    @property
    def names(self) -> list[str]:
        return [self.reworded, *self.archived] if self.reworded else self.archived


@define
class _Journal:
    steps: list[_Step] = Factory(list)
    lines: list[Line] = Factory(list)


class Folder:
    """A memory folder, for the length of one change. The caller holds the lock."""

    def __init__(self, path: Path, reporter: Reporter) -> None:
        self._path = path
        self._reporter = reporter
        self._journal_path = path / ASIDE / "journal.json"
        journal = self._load()
        self._steps = journal.steps
        self._on_disk = read_index(path)
        self._index = Index(self._on_disk, journal.lines)

    def change(self, archived: list[str], reworded: str = "", summary: str = "") -> list[str]:
        """Archive some memories and rewrite another's line, as one step."""
        self._recover()
        number = max((step.number for step in self._steps), default=0) + 1
        step = _Step(number, archived, reworded)
        for name in step.names:
            if not (self._path / name).is_file():
                raise HardwonError(f"there is no memory {name}", f"see the files in {self._path}")
        if reworded:
            self._reword(step, summary)
        if not archived and step.before == step.after:
            return []
        for name in archived:
            if os.path.lexists(self._aside(step, name)):
                raise HardwonError(f"{self._aside(step, name)} is in the way", "move it elsewhere")
            for line in self._index.about(name):
                line.taken_by = number
        self._steps.append(step)
        self._save()
        changed = self._write_index()
        for name in archived:
            changed += _move(self._path / name, self._aside(step, name))
        step.finished = True
        self._save()
        return changed

    def undo(self, name: str) -> list[str]:
        """Take back the last step that touched `name`."""
        step = next((step for step in reversed(self._steps) if name in step.names), None)
        if not step:
            known = sorted({name for step in self._steps for name in step.names})
            hint = f"these can be restored: {', '.join(known)}" if known else "nothing is archived"
            raise HardwonError(f"there is nothing to undo for the memory {name}", hint)
        if not step.finished:
            return self._take_back(step)
        self._recover()
        for later in self._steps[self._steps.index(step) + 1 :]:
            if shared := sorted(set(later.names) & set(step.names)):
                raise HardwonError(
                    f"{shared[0]} was changed again after it was merged with {name}",
                    f"undo that first: hardwon knowledge restore-memory {shared[0]}",
                )
        return self._take_back(step)

    def _reword(self, step: _Step, summary: str) -> None:
        if lines := self._index.about(step.reworded):
            step.before = lines[0].text
            step.after = lines[0].text = with_summary(step.before, summary)
        elif listed := [line for name in step.archived for line in self._index.about(name)]:
            # The fact must stay in the index, so the kept memory takes another's place there.
            step.after = self._index.insert(step.reworded, summary, before=listed[0])
        elif not step.archived:
            raise HardwonError(
                f"{step.reworded} has no line in {self._path / INDEX}",
                f"add one, such as: - [Title]({step.reworded}) — what it says",
            )

    def _recover(self) -> None:
        for step in [step for step in self._steps if not step.finished]:
            self._take_back(step)
            self._reporter.warn(f"a change to {step.names[0]} was cut short, and is now undone")

    def _take_back(self, step: _Step) -> list[str]:
        away = [name for name in step.archived if os.path.lexists(self._aside(step, name))]
        for name in step.archived:
            here = os.path.lexists(self._path / name)
            if here and name in away:
                raise HardwonError(
                    f"a new {self._path / name} was written after the old one was archived",
                    "rename the new file, then run this again",
                )
            if not here and name not in away:
                self._reporter.warn(f"{self._aside(step, name)} is gone: only its line is restored")
        step.finished = False
        self._save()
        changed = []
        for name in away:
            changed += _move(self._aside(step, name), self._path / name)
        self._index.put_back(step.number)
        if step.before:
            self._word_as_before(step)
        elif step.after:
            self._index.lines = [line for line in self._index.lines if line != Line(step.after)]
        changed = self._write_index() + changed
        self._steps.remove(step)
        self._save()
        return changed

    def _word_as_before(self, step: _Step) -> None:
        lines = self._index.about(step.reworded)
        if not lines:
            self._reporter.warn(f"this line has since left {INDEX}: {step.before.strip()}")
            return
        if lines[0].text.strip() not in (step.before.strip(), step.after.strip()):
            self._reporter.warn(f"replaced a line that was edited since: {lines[0].text.strip()}")
        lines[0].text = step.before

    def _aside(self, step: _Step, name: str) -> Path:
        # Not named .md, or the agent would still find it.
        return self._path / ASIDE / f"{name}.{step.number}"

    def _write_index(self) -> list[str]:
        data = self._index.render()
        path = self._path / INDEX
        if data == self._on_disk:
            files.remove(str(self._path / f".{INDEX}{files.UNFINISHED}"))  # left by a kill
            return []
        # The agent takes no lock, and may have added a line in the meantime.
        if read_index(self._path) != self._on_disk:
            raise HardwonError(f"{path} changed while it was being curated", "run this again")
        files.publish([(os.path.realpath(path), data)])
        self._on_disk = data
        return [str(path)]

    def _load(self) -> _Journal:
        try:
            journal = make_converter().loads(self._journal_path.read_bytes(), _Journal)
            if all(step.names and all(map(is_topic, step.names)) for step in journal.steps):
                return journal
        except FileNotFoundError:
            return _Journal()
        except (ValueError, TypeError, cattrs.BaseValidationError):
            pass
        raise HardwonError(
            f"{self._journal_path} is damaged",
            "move it elsewhere; the archived files beside it can be moved back by hand",
        )

    def _save(self) -> None:
        if self._steps:
            text = make_converter().dumps(_Journal(self._steps, self._index.lines), indent=1)
            files.publish([(str(self._journal_path), text.encode())])
            return
        self._journal_path.unlink()
        if not any(self._journal_path.parent.iterdir()):
            self._journal_path.parent.rmdir()


def read_index(folder: Path) -> bytes:
    try:
        return (folder / INDEX).read_bytes()
    except FileNotFoundError:
        return b""


def _move(source: Path, target: Path) -> list[str]:
    source.rename(target)
    files.sync_folder(str(target.parent))
    files.sync_folder(str(source.parent))
    return [str(source), str(target)]
