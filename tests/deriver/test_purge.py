"""After a purge, the text is nowhere that hardwon keeps, and does not come back."""

import pytest

from hardwon.deriver import Selection

# Something that the capture bar cannot know to be a secret.
LEAK = "quokkazebra"
STATEMENT = f"{LEAK} opens the staging door"


def assert_gone(repo):
    """Looks before a command can rebuild the index, and again after every kind of derivation."""
    assert LEAK.encode() not in repo.everything_written()
    knowledge = repo.knowledge()
    for summary in knowledge.episodes():
        knowledge.episode(summary.id).end()
        knowledge.episode(summary.id).derive(restore=True)
    knowledge.derive(restore=True)
    knowledge.derive(stranded=True)
    knowledge.records("all")
    assert LEAK.encode() not in repo.everything_written()


def test_every_record_addendum_and_verdict_goes_and_the_neighbours_stay(repo):
    knowledge = repo.knowledge()
    with knowledge.session() as episode:
        leak = episode.observe(kind="defect", subject="lib/a.sh", statement=STATEMENT)
        kept = episode.observe(kind="defect", subject="lib/a.sh", statement="harmless")
        episode.observe(kind="defect", subject="lib/a.sh", statement=STATEMENT, detail=LEAK)
    repo.observe(STATEMENT, evidence=[f"doc:{LEAK}"])
    knowledge.promote(leak.id, reason=f"{LEAK} works")
    assert LEAK.encode() in (repo.root / ".git/hardwon/index.sqlite").read_bytes()

    purged = knowledge.purge(leak.id)
    assert (len(purged.paths), len(purged.episodes), purged.in_history) == (4, 2, ())
    assert_gone(repo)
    assert [record.id for record in knowledge.records("all")] == [kept.id]
    assert knowledge.check() == []


def test_a_subject_and_evidence_go_unless_another_note_has_them(repo):
    repo.write(".gitattributes", "dist/** linguist-generated\n")
    knowledge = repo.knowledge()
    with knowledge.session() as episode:
        leak = episode.observe(
            kind="drift",
            subject=f"dist/{LEAK}",
            statement="x",
            evidence=["doc:both", f"doc:{LEAK}"],
        )
        episode.observe(kind="drift", subject="dist/b", statement="y", evidence=["doc:both"])
    knowledge.purge(leak.id)
    [kept] = repo.files()
    before = kept.read_bytes()
    kept.unlink()
    assert_gone(repo)
    assert kept.read_bytes() == before


def test_a_bulk_verdict_keeps_its_hold_on_the_other_claims(repo):
    knowledge = repo.knowledge()
    leak, kept = repo.observe(STATEMENT), repo.observe("harmless")
    knowledge.promote(select=Selection(), reason=f"I tried {LEAK} and the rest")
    knowledge.purge(leak.digest[:8])
    assert_gone(repo)
    assert [record.id for record in knowledge.records()] == [kept.id]
    assert knowledge.check() == []


@pytest.mark.parametrize("field", ["statement", "detail", "summary", "verified_by"])
def test_text_that_an_amendment_brought_or_covered(repo, field):
    knowledge = repo.knowledge()
    claim = repo.observe()
    knowledge.amend(claim.id, **{field: STATEMENT})
    knowledge.amend(claim.id, **{field: "redacted"})
    knowledge.purge(claim.id)
    assert_gone(repo)


def test_notes_that_are_not_derived_yet_and_a_torn_copy(repo):
    episode = repo.knowledge().start()
    leaks = [
        episode.answer(subject="lib", question=f"Is {LEAK} the word?", answer="yes"),
        episode.decide(subject="lib", statement="Use the side door", because=LEAK),
        episode.observe(kind="defect", subject="lib", statement=STATEMENT),
    ]
    ledger = repo.ledger(episode.id)
    ledger.write_bytes(ledger.read_bytes() + ledger.read_bytes().splitlines()[-1][:-3])
    kept = episode.observe(kind="defect", subject="lib", statement="harmless")
    for leak in leaks:
        repo.knowledge().purge(leak.id)
    assert_gone(repo)
    assert [record.id for record in repo.waiting()] == [kept.id]


@pytest.mark.parametrize("in_an_episode", [True, False])
def test_the_notes_of_its_being_served_and_a_torn_one(repo, in_an_episode):
    leak, kept = repo.lesson("the side door", f"topic:{LEAK}", key=LEAK), repo.lesson("a door")
    if in_an_episode:
        repo.knowledge().start()
    repo.cli("knowledge", "recall", "door")
    logs = repo.root.glob(".git/hardwon/**/*.jsonl")
    [log] = (path for path in logs if b"lesson.recalled" in path.read_bytes())
    log.write_bytes(log.read_bytes() + log.read_bytes().splitlines()[-1][:-3])
    repo.knowledge().purge(leak.id)
    assert_gone(repo)
    assert kept.id in log.read_text()


def test_a_damaged_file_and_what_a_killed_write_left(repo):
    leak = repo.observe(STATEMENT)
    [file] = repo.files()
    file.with_name(f".{file.name}.hardwon-tmp").write_bytes(file.read_bytes())
    file.write_text(f"<<<<<<< ours\n{STATEMENT}\n")
    repo.knowledge().purge(leak.id)
    assert_gone(repo)


def test_another_worktrees_index_and_stranded_notes(repo, tmp_path):
    other = repo.worktree(tmp_path / "other")
    leak = other.observe(STATEMENT)
    assert other.waiting()
    repo.knowledge().purge(leak.id)
    assert LEAK.encode() not in repo.everything_written()
    repo.git("worktree", "remove", "--force", str(other.root))
    assert_gone(repo)


def test_it_lists_what_history_holds_on_any_branch_and_says_to_rotate(repo):
    knowledge = repo.knowledge()
    leak, kept = repo.observe(STATEMENT), repo.observe("harmless")
    [merge] = knowledge.merge(kept.id, into=leak.id).paths
    repo.commit()
    repo.git("checkout", "-q", "-b", "other")
    [verdict] = knowledge.promote(leak.id, reason="true").paths
    repo.commit()
    repo.git("checkout", "-q", "main")

    answer = repo.json("knowledge", "purge", leak.id, "--yes")
    assert answer["in_history"] == [f".hardwon/candidates/{leak.id}.md", *sorted([verdict, merge])]
    assert "rotate" in answer["advice"]
    assert_gone(repo)
    assert [record.id for record in repo.waiting()] == [kept.id]


def test_without_yes_nothing_is_removed(repo):
    leak = repo.observe(STATEMENT)
    assert "--yes" in repo.cli("knowledge", "purge", leak.id, code=2).err
    plan = repo.cli("knowledge", "purge", leak.id, "--dry-run").out
    assert plan.startswith(f"would purge {leak.digest} from 1 file and 1 episode")
    assert LEAK not in plan
    assert LEAK.encode() in repo.ledger(leak.episode).read_bytes()
    assert len(repo.files()) == 1


def test_an_ambiguous_or_unknown_ref_purges_nothing(repo):
    repo.observe("one")
    repo.observe("two")
    assert "ambiguous" in repo.cli("knowledge", "purge", "20261225", "--yes", code=2).err
    assert "no record" in repo.cli("knowledge", "purge", "ffffffff", "--yes", code=1).err
    assert len(repo.files()) == 2


def test_verdicts_that_point_at_the_claim_lose_their_reasons(repo):
    leak, merged, retired = (repo.lesson(text) for text in ("quokka opens it", "one", "two"))
    repo.knowledge().merge(merged.id, into=leak.id, reason="the same as quokka")
    repo.knowledge().retire(retired.id, by=leak.id, reason="quokka is newer")
    repo.commit()
    purged = repo.knowledge().purge(leak.id)
    assert set(purged.paths) == set(purged.in_history)
    assert [path for path in repo.files("verdicts") if "quokka" in path.read_text()] == []
    statuses = {record.id: record.status for record in repo.knowledge().records("all")}
    assert statuses == {merged.id: "lesson", retired.id: "retired"}
    repo.cli("knowledge", "check", "--strict")
