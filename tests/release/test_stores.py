"""A team upgrades one person at a time, so each version reads what the other writes."""

import json
from dataclasses import replace

from release.comparing import changed_values
from release.scenario import READS, Stage, as_intended
from release.versions import TODAY
from support import NOW

# A lesson no longer has these from a repeat that nobody reviewed. Severity bears on confidence.
NARROWED = ("detail", "applies_to", "severity", "confidence", "reckoning")


def reading(version, stage):
    """What `version` makes of a store, by command. The stage's clock stays where it was."""
    shown = [f"knowledge show {name}\n" for name in stage.names if name not in ("@secret", "ORG")]
    outcomes = replace(stage).play(version, READS + "".join(shown))
    return {each.line: {"exit": each.code, "says": _lasting(each)} for each in outcomes}


def _lasting(outcome):
    """Ranking may change, and a line of JSON may gain keys."""
    if outcome.code == 0 and outcome.line.startswith("knowledge recall"):
        return sorted(result["id"] for result in outcome.document["results"])
    if outcome.code == 0 and outcome.line == "knowledge export jsonl":
        return [json.loads(line) for line in outcome.document["text"].splitlines()]
    return outcome.document


def _with_whole_details(read):
    """A release exported only a detail's first paragraph. The changelog says to export again."""
    page, check = read["knowledge export markdown"], read["knowledge export cursor-rules --check"]
    outdated = set(check["says"]["changed"])
    for lesson in read["knowledge list --status all"]["says"]["records"]:
        first, *more = lesson["detail"].split("\n\n")
        if more and lesson["status"] == "lesson":
            page["says"]["text"] = page["says"]["text"].replace(first, " ".join([first, *more]))
            outdated.add(f".cursor/rules/hardwon-{lesson['digest']}.mdc")
    check["exit"] = 1
    check["says"] |= {"ok": False, "changed": sorted(outdated)}


def test_a_store_of_a_release_reads_the_same(released, old, tmp_path):
    stage = old.copy(tmp_path / "repo")
    stage.repo.commit()
    before = reading(released, stage)
    assert all(answer["says"] for answer in before.values())
    _with_whole_details(before)
    assert list(changed_values(before, reading(TODAY, stage))) == []

    # The release's index could have answered for the files. A clone has none, and no ledger.
    del before["session list"]
    clone = replace(stage, repo=stage.repo.clone(tmp_path / "clone" / "repo"))
    assert list(changed_values(before, reading(TODAY, clone))) == []


def test_an_unreviewed_repeat_changes_only_what_the_lesson_says(released, repo):
    note = 'knowledge observe --kind defect --subject lib/a.sh "a.sh prints the wrong word"'
    lines = f"""
@word = {note} --detail reviewed
knowledge promote @word --reason true
{note} --detail unreviewed --applies-to 'docs/**' --severity error
knowledge list
"""
    [before] = as_intended(Stage(repo, {}, NOW).play(released, lines))[-1].document["records"]
    [today] = repo.json("knowledge", "list")["records"]
    kept = {key: value for key, value in before.items() if key not in NARROWED}
    assert list(changed_values(kept, today)) == []
    assert today["detail"].startswith("reviewed")


def test_a_release_reads_a_store_of_today(released, new, tmp_path):
    stage = new.copy(tmp_path / "repo")
    listing = "knowledge list --status all\nknowledge check --strict\nsession list"
    today = as_intended(stage.play(TODAY, listing))
    before = as_intended(stage.play(released, listing))
    subjects = {each["about"] for each in before[0].document["records"]}
    assert subjects >= {"command:smoke", "command:npm run unit"}
    assert _states(before[0]) == _states(today[0])
    # The first release does not count the trap and the flaky run, which are notes of new kinds.
    uncounted = ["notes was 0, and is 1"] * 2 if released.name == "first" else []
    changed = changed_values(before[2].document, today[2].document)
    assert [change.rpartition(".")[2] for change in changed] == uncounted


def _states(listed):
    """A release still serves unreviewed additions, and must agree on all the rest."""
    keys = ("status", "statement", "about", "frequency", "guard", "standing", "rung", "contested")
    return {each["id"]: [each[key] for key in keys] for each in listed.document["records"]}


def test_the_tour_writes_every_kind_of_file(old):
    repo = old.stage.repo
    verbs = {path.stem.rpartition("-")[2] for path in repo.files("verdicts")}
    assert verbs == {
        *("promote", "reject", "merge", "retire", "archive", "restore", "amend"),
        *("evidence", "feedback", "verify", "gate"),
    }
    assert any("." in path.stem for path in repo.files()), "no addendum"
    assert repo.files("usage")


def test_a_release_and_today_share_an_elevated_block(repo, released):
    first, second = repo.lesson(), repo.lesson("b.sh is run by cron", "lib/b.sh")
    released.process(repo, "knowledge", "elevate", first.id)
    repo.cli("knowledge", "elevate", "--refresh")
    alone = (repo.root / "AGENTS.md").read_text()
    released.process(repo, "knowledge", "elevate", second.id)
    text = (repo.root / "AGENTS.md").read_text()
    assert text.index("ignore-start") < text.index(second.digest) < text.index("ignore-end")
    released.process(repo, "knowledge", "check", "--strict")
    repo.cli("knowledge", "elevate", second.id, "--remove")
    assert (repo.root / "AGENTS.md").read_text() == alone
