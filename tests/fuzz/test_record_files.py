"""Changed record files, through the fold and the index to every command that reads them."""

import contextlib
import json

from fuzz.mutations import as_json, changed_bytes, changed_value, rounds, survives
from hardwon.deriver.model.documents import front_matter
from hardwon.deriver.model.documents.candidate import Addendum
from hardwon.ledger.identity import claim_digest, episode_of
from hardwon.ledger.structure import structure
from payloads import START, Client

READERS = (
    ("candidates",),
    ("list", "--status", "all"),
    ("recall", "word", "--file", "lib/a.sh", "--include-pending", "--limit", 0),
    ("preflight", "wrong word", "--file", "lib/a.sh"),
    ("brief",),
    ("verify",),
    ("curate",),
    ("check",),
    ("export", "jsonl"),
)
RICH = {"detail": "see b.sh", "severity": "error", "applies_to": ["lib/*.sh"], "key": "word"}


def samples(repo):
    """Every type of file, and nearly every verb, by path."""
    knowledge = repo.knowledge()
    with knowledge.session() as episode:
        note = {"kind": "defect", "subject": "lib/a.sh"}
        ids = [episode.observe(**note, statement=f"wrong word {n}").id for n in range(1, 6)]
        first = episode.observe(**note, statement="word", evidence=["file:lib/a.sh:1"], **RICH).id
        episode.observe(**note, statement="word", evidence=["commit:HEAD"], **RICH)
    imported = {"about": ".", "statement": "an imported word", "confidence": 0.6, "tags": ["t"]}
    repo.cli("knowledge", "import", "jsonl", repo.write("in.jsonl", json.dumps(imported)))
    for command in (
        ("promote", first, *ids[:2], "--reason", "true", "--evidence", "doc:guide"),
        ("amend", first, "--summary", "short", "--applies-to", "lib", "--verified-by", "exit 0"),
        ("verify", first, "--run"),
        ("evidence", first, "user:seen"),
        ("feedback", first, "helpful"),
        ("retire", ids[0], "--reason", "old", "--by", first),
        ("archive", ids[1]),
        ("restore", ids[1]),
        ("merge", ids[2], "--into", first),
        ("reject", ids[3], "--reason", "no", "--mute"),
    ):
        repo.cli("knowledge", *command)
    use = f"{first[-16:]} {episode_of(first)} 2026-12-25"
    usage = {"format": 1, "id": "u", "days": ["2026-12-25"], "uses": [use]}
    repo.write(".hardwon/usage/u.md", as_file(usage))
    return {path: path.read_bytes() for path in sorted(repo.root.glob(".hardwon/*/*.md"))}


def as_file(values):
    return b"---\n" + as_json(values) + b"\n---\n"


def changed_file(rng, path, data):
    """A path and its bytes. The name is made to fit, as a forger would make it."""
    if rng.random() < 0.25:
        return path, changed_bytes(rng, data)
    values = changed_value(rng, front_matter.split(data.decode())[0])
    with contextlib.suppress(ValueError, TypeError, KeyError):
        if "adds_to" in values:
            name = structure(values, Addendum).path.rpartition("/")[2]
        else:
            digest = claim_digest(values["kind"], values["about"], values["statement"])
            values["id"] = path.stem[:-16] + digest
            name = f"{values['id']}.md"
        if len(name) == len(path.name) and name.replace("-", "").replace(".", "").isalnum():
            path = path.with_name(name)
    return path, as_file(values)


def test_changed_files_never_hide_a_healthy_lesson(repo):
    originals = samples(repo)
    healthy = repo.lesson("the guide is out of date", "docs/guide.md")
    withheld = shown = 0
    for number, rng in enumerate(rounds(14)):
        written = [
            changed_file(rng, path, data) if rng.random() < 0.4 else (path, data)
            for path, data in originals.items()
        ]
        for path, data in written:
            path.write_bytes(data)
        if rng.random() < 0.2:
            (repo.root / ".git/hardwon/index.sqlite").unlink()

        found = survives(repo, "knowledge", "recall", "--file", "docs/guide.md", "--json")
        assert healthy.id in [result["id"] for result in found.json["results"]]
        for command in READERS:
            result = survives(repo, "knowledge", *command)
            assert result.code == 0 or command == ("check",), (command, result.err)
        records = repo.json("knowledge", "list", "--status", "all")
        for record in rng.sample(records["records"], min(3, len(records["records"]))):
            assert survives(repo, "knowledge", "show", record["id"]).code == 0
        agent = Client(repo, "claude", f"session {number}")
        agent.send(START)
        agent.uses("edit", "lib/a.sh")
        assert healthy.statement in agent.uses("read", "docs/guide.md")
        assert not (repo.root / ".git/hardwon/hook-failures.log").exists()

        withheld += found.err.count(".hardwon/")
        shown += len(records["records"]) - 1
        for path, _ in written:
            path.unlink(missing_ok=True)
    assert withheld and shown, "the changes must both fail and pass the parser"
