"""Changed settings, subjects, references and batches."""

import contextlib
import json

from fuzz.mutations import TEXTS, changed_bytes, changed_json, changed_text, rounds, survives
from hardwon.ledger.input.references import parse_reference, resolve
from hardwon.ledger.input.subjects import parse_subject
from hardwon.ledger.system import globs
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.repository import Repository
from hardwon.ledger.system.settings import Settings
from payloads import START, Client
from support import observe_arguments

SUBJECTS = ("lib/a.sh:42", "./lib/**/*.{sh,py}", "topic:Testing", "command:make all", "a.py::T")
REFERENCES = ("file:lib/a.sh#L1-L2", "test:lib/a.sh::it", "commit:HEAD~0", "issue:12", "doc:a b")


def setting(rng, name):
    default = getattr(Settings, name)
    if isinstance(default, tuple):
        value = [changed_text(rng, "lib/**").replace("\ud800", "")]
    elif isinstance(default, bool):
        value = not default
    else:
        value = rng.choice((0, 0, 1, default, *[10**8] * (rng.random() < 0.2)))
    with contextlib.suppress(ValueError):
        Settings({name: value})  # one value past its ceiling would hide all the others
        return f"{name} = {json.dumps(value, ensure_ascii=False)}\n"
    return ""


def test_any_settings_work_or_are_refused_by_name(repo):
    lesson = repo.lesson("a.sh prints the wrong word " + "again and " * 40)
    repo.lessons([(".", f"the build needs a clean cache {n}") for n in range(3)])
    repo.knowledge().amend(lesson.id, verified_by="exit 0")
    repo.cli("knowledge", "gate", lesson.id, "--break", "exit 0", code=None)
    for number, rng in enumerate(rounds(12)):
        names = [name for name in Settings.__annotations__ if rng.random() < 0.3]
        text = "".join(setting(rng, name) for name in names).encode()
        repo.write(".hardwon/config.toml", changed_bytes(rng, text) if number % 4 == 3 else text)
        listed = survives(repo, "knowledge", "candidates")
        assert listed.code == 0 or ".hardwon/config.toml" in listed.err
        survives(repo, *observe_arguments("the build needs a clean folder"))
        survives(repo, "knowledge", "screen", *observe_arguments("a.sh prints a wrong word")[2:])
        for command in ("recall word", "preflight word", "brief", "curate", "verify", "list"):
            survives(repo, "knowledge", *command.split())
        survives(repo, "doctor")
        agent = Client(repo, "claude", f"session {number}")
        agent.send(START)
        agent.uses("read", "lib/a.sh")
        log = repo.root / ".git/hardwon/hook-failures.log"
        assert not log.exists() or "Error\n" not in log.read_text("utf-8")


def test_a_subject_is_refused_or_stays_inside(repo):
    repository = Repository.find(repo.root / "lib")
    taken = 0
    for rng in rounds(1500):
        with contextlib.suppress(InputError):
            subject = parse_subject(changed_text(rng, rng.choice(SUBJECTS)), repository)
            named = subject.startswith(("topic:", "command:"))
            assert named or not {"", ".."} & set(subject.split("/")), subject
            globs.covers(subject, "lib/a.sh")
            taken += 1
    assert taken


def test_a_reference_is_refused_or_can_be_looked_up(repo):
    repository = Repository.find(repo.root)
    for rng in rounds(10):
        taken = set(REFERENCES)
        for _ in range(100):
            with contextlib.suppress(InputError):
                taken.add(parse_reference(changed_text(rng, rng.choice(REFERENCES)), repository))
        assert "commit:HEAD~0" in resolve(taken, repository)


def test_what_is_acknowledged_can_be_read_back(repo):
    note = {"kind": "defect", "statement": "it broke", "detail": "a\nb", "key": "k"}
    stored = set()
    for rng in rounds(40):
        places = {"subject": rng.choice(SUBJECTS), "applies_to": [rng.choice(SUBJECTS[:2])]}
        line = changed_json(rng, note | places | {"evidence": rng.sample(REFERENCES, 2)})
        result = survives(repo, "knowledge", "observe", "--stdin", stdin=line)
        assert result.code == 0 or "NOT recorded" in result.err
        stored.add(result.code == 0)
        word = rng.choice(TEXTS).replace("\0", "")  # no command line can hold a NUL
        for option in ("--", "--file", "--diff"):
            survives(repo, "knowledge", "recall", option, word)
    assert stored == {True, False}
    assert repo.cli("knowledge", "list", "--status", "all").err == ""
