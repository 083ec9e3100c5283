"""What a team does with hardwon, as command lines that any version can play.

A line is `[@name =] [VARIABLE=value] words [< input] [-> exit code]`. `@name` then stands for the
digest that the line gave, and an input is one of `INPUTS`. A minute passes between lines.
"""

import json
import re
import shlex
import shutil
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from claude_home import MemoryFolder, Transcript
from support import NOW, PROJECT, TOKEN, Repo, jsonl

_FIRST = """
init --agent claude --agent codex --agent gemini --agent copilot --agent cursor
session start --label "change the greeting"
@word = knowledge observe --kind defect --subject lib/a.sh "a.sh prints the wrong word" \
    --detail "Set LANG first." --evidence file:lib/a.sh --evidence file:gone --severity error \
    --applies-to "lib/*.sh" --key wrong-word
knowledge observe --kind defect --subject lib/a.sh "a.sh prints the wrong word" \
    --detail "Or LC_ALL."
@twin = knowledge observe --kind defect --subject lib/a.sh "The greeting says goodbye, not hello"
@tty = knowledge observe --kind friction --subject command:make "make needs a tty"
@noise = knowledge observe --kind repetition --subject topic:agents "The watchdog fires hourly"
@old = knowledge observe --kind workaround --subject lib/b.sh "Source b.sh twice on busybox"
@rare = knowledge observe --kind drift --subject docs/guide.md "The guide omits the zürich mirror"
@back = knowledge observe --kind drift --subject docs "Screenshots show last year's menu"
@falls = knowledge observe --kind defect --subject lib/b.sh "Exit status 用户 is swallowed"
@posix = knowledge decide --subject lib --because "Alpine has no bash" "Scripts use POSIX sh"
@shell = knowledge answer --subject topic:ci --question "Which shell runs CI?" dash
knowledge observe --kind friction --subject topic:deploy "Deploys wait for jane@example.com" \
    --allow personal
@waits = knowledge observe --kind friction --subject topic:cache "Caches expire overnight"
knowledge observe --stdin < batch
knowledge derive
session show
session end
session run --label nightly -- git --version
knowledge promote @word --reason "bit us twice" --evidence commit:HEAD --guard
knowledge promote @tty @old @rare @back @falls @posix @shell --reason true
knowledge merge @twin --into @word --reason "the same"
knowledge reject @noise --reason noise --mute
knowledge retire @old --reason "b.sh was rewritten" --by @posix
knowledge archive @rare @back --reason "rarely met"
knowledge restore @back
knowledge amend @tty --statement "make test needs a terminal" --detail "Use script -c." \
    --summary "make needs a terminal" --severity warning --applies-to Makefile --reason clearer
knowledge amend @word --verified-by "git grep -q goodbye lib/a.sh"
knowledge evidence @posix test:lib/b.sh commit:HEAD
knowledge feedback @posix helpful
knowledge feedback @shell wrong --reason "it is ash"
git add -A
git commit -q -m "Review"
knowledge verify
knowledge verify @word --run
knowledge gate @word --break "git rm -qf lib/a.sh"
knowledge amend @falls --verified-by "git grep -q nowhere lib/b.sh"
knowledge verify @falls --run -> 9
knowledge amend @back --verified-by "git grep -q offline docs"
knowledge gate @back --break "git rm -qf docs/signing.md"
git mv docs/signing.md signing.md
knowledge verify @back --run -> 8
git mv signing.md docs/signing.md
session start
knowledge recall --file lib/a.sh
knowledge observe --kind defect --subject lib/a.sh "a.sh prints the wrong word"
@keyed = knowledge observe --kind defect --subject lib/a.sh "Greets wrongly again" --key wrong-word
session end
knowledge import markdown notes.md
knowledge import junit junit.xml
knowledge observe --kind drift --subject lib/b.sh "Every quarter releases are signed offline"
knowledge promote --about lib/b.sh --reason imported --dry-run
knowledge elevate @posix
knowledge curate --nominate @tty
knowledge curate --apply archive
knowledge restore-memory unread.md
@secret = knowledge observe --kind defect --subject topic:vault "The vault's door code is weak"
knowledge purge @secret --dry-run
knowledge purge @secret --yes
knowledge screen --kind defect --subject lib/a.sh "a.sh prints the wrong word" -> 6
knowledge screen --stdin < batch
knowledge suggest-key wrong word
knowledge candidates
knowledge candidates --count
knowledge list --status all
knowledge show @word
knowledge check
knowledge recall make terminal --include-pending
knowledge brief
knowledge preflight "a.sh prints the wrong word" --file lib/a.sh
knowledge tiers
knowledge export cursor-rules --check -> 1
knowledge export cursor-rules
knowledge export markdown --output LESSONS.md
knowledge export jsonl --output knowledge.jsonl
knowledge import jsonl knowledge.jsonl --dry-run
session list
doctor
report --output report.html
demo
--version
knowledge review -> 2
knowledge nonsense -> 2
knowledge show ffffffff -> 1
knowledge observe --kind defect --subject lib "The token is TOKEN" -> 3
knowledge observe --kind defect --subject lib "Ask jane@example.com first" -> 4
knowledge observe --kind defect --subject lib "As discussed above, it breaks" -> 5
@copy = knowledge observe --kind drift --subject lib "a.sh prints the wrong word"
knowledge promote @copy --reason again -> 6
@plain = knowledge observe --kind drift --subject docs "Releases are signed offline every quarter"
knowledge promote @plain --reason obvious -> 7
session start --origin agent
knowledge observe --stdin < batch
knowledge observe --stdin < batch -> 10
session end
""".replace("TOKEN", TOKEN)

_SECOND = """
knowledge observe --kind friction --subject command:make "make needs a tty" --detail "Or a pty."
knowledge show @tty
knowledge amend @tty --accept-additions
knowledge observe --kind friction --subject command:make "make needs a tty" --detail "Or luck."
knowledge show @tty
knowledge amend @tty --drop-additions
knowledge amend @tty --pin
knowledge observe --kind defect --subject lib/b.sh "b.sh is run by cron" --verified-by true
@checked = knowledge observe --kind drift --subject docs "Wiki pages link here" --verified-by true
knowledge promote @checked --reason true
STATUS=1 session run --label smoke -- sh -c 'exit $STATUS' -> 1
STATUS=0 session run --label smoke -- sh -c 'exit $STATUS'
knowledge import transcripts
knowledge traps
knowledge candidates --across .
knowledge share @tty --to personal
store add org ORG
store list
store sync
store update
knowledge changes HEAD
store remove org
"""

_TODAY = """
knowledge amend @tty --statement "make test needs a pseudo-terminal"
"""

# What each version brought. A new command, or a new kind of write, is a new line of today's.
_STAGES = {"first": _FIRST, "second": _SECOND, "today": _TODAY}


def tour_of(version):
    """The lines that `version` can play. Each tour starts with the one before it."""
    return "".join(list(_STAGES.values())[: list(_STAGES).index(version.name) + 1])


READS = """
knowledge list --status all
knowledge candidates
knowledge check --strict
knowledge export markdown
knowledge export jsonl
knowledge export cursor-rules --check
knowledge recall --file lib/a.sh --strict
knowledge recall terminal
knowledge recall Alpine bash
session list
"""

INPUTS = {
    "batch": jsonl(
        {"kind": "defect", "subject": "lib/b.sh", "statement": "b.sh has no shebang"},
        {"kind": "drift", "subject": "gate:lint", "statement": "The lint gate skips docs"},
    )
}
_FILES = {
    ".hardwon/config.toml": "agents_may_review = true\ndaily_captures = 3\n",
    "docs/signing.md": "Releases are signed offline every quarter\n",
    "notes.md": "# Lessons\n\n- Never run migrations while `lib/b.sh` holds the lock.\n",
    "junit.xml": '<testsuite><testcase classname="t" name="test_b" file="lib/b.sh">'
    '<failure message="expected 2, got 3"/></testcase></testsuite>',
}
_LINE = re.compile(r"(?:(@\w+) = )?(?:([A-Z_]+)=(\S+) )?(.+?)(?: < (\w+))?(?: -> (\d+))?")
_PLAYER = Path(__file__).with_name("player.py").read_text(encoding="utf-8")


@dataclass
class Outcome:
    line: str
    intended: int
    code: int
    document: object
    said: str


@dataclass
class Stage:
    """A repository, with the names and the time that the lines played in it have led to."""

    repo: Repo
    names: dict
    clock: str

    @classmethod
    def create(cls, root):
        repo = Repo.create(root)
        for path, content in _FILES.items():
            repo.write(path, content)
        repo.commit()
        MemoryFolder(repo.root).add("unread")
        transcript = Transcript(repo.root)
        for day in range(60):
            transcript.on(date(2026, 9, 1) + timedelta(day)).say()
        for session in ("monday", "tuesday"):
            missing = 'npm error Missing script: "unit"'
            Transcript(repo.root, session).shell("npm run unit", content=missing, is_error=True)
        org = Repo.create(root.parent / "org")
        shutil.copytree(PROJECT / "tests/fixtures/format-1/store", org.root / ".hardwon")
        org.commit()
        return cls(repo, {"ORG": org.root.as_uri()}, NOW)

    def play(self, version, lines, inputs=INPUTS):
        """All of the lines in one process of `version`."""
        parsed = [_LINE.fullmatch(line) for line in lines.splitlines() if line]
        steps = [
            {
                "name": name,
                "env": {variable: value} if variable else {},
                "words": shlex.split(words),
                "stdin": inputs[given] if given else "",
            }
            for name, variable, value, words, given, _ in map(re.Match.groups, parsed)
        ]
        request = json.dumps({"steps": steps, "names": self.names, "clock": self.clock})
        answer = version.python(self.repo, _PLAYER, stdin=request).json
        self.names, self.clock = answer["names"], answer["clock"]
        return [
            Outcome(line[4], int(line[6] or 0), **outcome)
            for line, outcome in zip(parsed, answer["outcomes"], strict=True)
        ]


def as_intended(outcomes):
    failed = [f"{o.line}: exit {o.code}\n{o.said}" for o in outcomes if o.code != o.intended]
    assert not failed, "\n".join(failed)
    return outcomes
