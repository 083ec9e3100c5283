"""After a purge, the text is nowhere that hardwon keeps, and does not come back."""

import json

import pytest

from hardwon.deriver import Selection
from hardwon.deriver.maintenance.purge import traces
from hardwon.deriver.model.traps.trap import Trap
from hardwon.deriver.model.traps.usage_errors import SCRIPT
from hardwon.deriver.store.trap_file import change_traps, read_traps
from hardwon.deriver.workspace import Workspace

# Something that the capture bar cannot know to be a secret.
LEAK = "quokkazebra"
STATEMENT = f"{LEAK} opens the staging door"
OF_A_TOPIC = ("--kind", "defect", "--subject", "topic:doors")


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


def test_the_digest_leaves_the_record_of_what_a_prompt_matched(repo):
    """A digest would confirm a guess at the text."""
    leak, kept = repo.lesson(STATEMENT), repo.lesson("a door")
    episode = repo.knowledge().start()
    scores = {leak.digest: 0.9, kept.digest: 0.5}
    log = Workspace(repo.root).ledger.log(episode.id)
    log.append([{"event": "lesson.matched", "scores": scores, "due": list(scores)}])
    repo.knowledge().purge(leak.id)
    matched = episode.events()[-1]
    assert (matched["scores"], matched["due"]) == ({kept.digest: 0.5}, [kept.digest])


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


def purge(repo, record, *options, code=0):
    return repo.json("knowledge", "purge", record.id, "--yes", *options, code=code)


@pytest.mark.parametrize("setting", ["color.ui=always", "submodule.recurse=true"])
def test_a_page_is_cleaned_whatever_git_is_set_to(repo, setting):
    leak = repo.lesson(STATEMENT)
    repo.knowledge().export("markdown", "LESSONS.md")
    repo.git("config", *setting.split("="))
    assert purge(repo, leak)["remaining"] == []
    assert LEAK not in (repo.root / "LESSONS.md").read_text()


def test_exports_and_reports_are_cleaned_wherever_they_were_written(repo):
    leak, kept = repo.lesson(f'{STATEMENT} to <café> "one"'), repo.lesson("harmless")
    repo.write(".gitignore", "out/\n")
    for name in ("backup.txt", "out/deep/all.jsonl"):
        repo.cli("knowledge", "export", "jsonl", "--output", name)
    for name in ("public/index.html", "out/report"):
        repo.cli("report", "--output", name)
    repo.commit()
    answer = purge(repo, leak)
    assert (answer["remaining"], answer["unsearched"]) == ([], [])
    assert {"backup.txt", "public/index.html"} < set(answer["in_history"])
    for name in ("backup.txt", "out/deep/all.jsonl"):
        assert json.loads((repo.root / name).read_text())["id"] == kept.id
    assert not (repo.root / "public/index.html").exists()
    assert not (repo.root / "out/report").exists()


def test_copies_of_every_wording_are_listed_and_left_alone(repo):
    detail = f'Type "{LEAK}" at C:\\new\\café 🔑\nand wait for <the> [green] light'
    addendum = f"on Sundays the word for the side door is {LEAK} too"
    amended, summary = f"the gate takes {LEAK}", f"just say {LEAK}"
    with repo.knowledge().session() as episode:
        for text in (detail, addendum):
            leak = episode.observe(kind="defect", subject="lib", statement=STATEMENT, detail=text)
    repo.knowledge().amend(leak.id, statement=amended, summary=summary)
    repo.knowledge().amend(leak.id, statement="the gate takes a word")
    repo.write(".gitignore", "*.log\n")
    copies = {
        "wrapped.txt": STATEMENT.upper().replace(" the ", "\n# the "),
        "escaped.json": json.dumps(json.dumps(detail)),
        "escaped.md": detail.replace("\\", "\\\\").replace("<", "\\<").replace("[", "\\["),
        "short.md": "on Sundays the word for the…",
        "ignored.log": amended,
        "binary": f"\0{summary}\0",
    }
    for name, text in copies.items():
        repo.write(name, text)
    repo.write("innocent.md", "on Sundays the word for the day is rest")

    plan = purge(repo, leak, "--dry-run")
    done = purge(repo, leak, code=1)
    assert plan["remaining"] == done["remaining"] == sorted(copies)
    assert "cannot be made again" in done["advice"]
    assert LEAK not in json.dumps(done)
    assert {name: (repo.root / name).read_text() for name in copies} == copies


def test_a_copy_that_powershell_saved_as_utf16_is_listed(repo):
    leak = repo.lesson(STATEMENT)
    repo.write("all.jsonl", repo.cli("knowledge", "export", "jsonl").out.encode("utf-16"))
    assert purge(repo, leak, code=1)["remaining"] == ["all.jsonl"]


def test_stashes_that_git_cannot_read_are_no_success(repo):
    leak = repo.lesson(STATEMENT)
    repo.write("lib/a.sh", STATEMENT)
    repo.git("stash")
    blob = repo.git("rev-parse", "stash:lib/a.sh")
    (repo.root / ".git/objects" / blob[:2] / blob[2:]).rename(repo.root / ".git/lost")
    assert purge(repo, leak, code=1)["remaining"] == ["stash@{0}:lib/a.sh"]


def test_another_claim_that_quotes_it_remains(repo):
    leak, other = repo.observe(STATEMENT), repo.lesson("see this", detail=f"I hear {STATEMENT}.")
    said = repo.cli("knowledge", "purge", leak.id, "--yes", code=1).out
    assert "cannot be made again" in said
    assert other.path in said
    assert f"{other.episode}.jsonl" in said
    assert LEAK not in said


def test_every_part_of_every_stash_is_searched_and_none_is_changed(repo):
    leak = repo.observe(STATEMENT)
    repo.commit()
    [verdict] = repo.knowledge().amend(leak.id, summary=f"just say {LEAK}").paths
    repo.git("stash", "-u")
    repo.write("lib/a.sh", STATEMENT)
    repo.git("add", "lib")
    repo.write("lib/a.sh", "clean")
    repo.write("lib/b.sh", f"just say {LEAK}")
    repo.git("stash")
    repo.write("lib/a.sh", "unrelated")
    repo.git("stash")
    stashes = repo.git("stash", "list", "--format=%H")
    assert purge(repo, leak, code=1)["remaining"] == [
        "stash@{1}:lib/b.sh",
        "stash@{1}^2:lib/a.sh",
        f"stash@{{2}}^3:{verdict}",
    ]
    assert repo.git("stash", "list", "--format=%H") == stashes


def test_a_staged_record_remains(repo):
    leak = repo.lesson(STATEMENT)
    repo.git("add", leak.path)
    assert purge(repo, leak, code=1)["remaining"] == [f"staged:{leak.path}"]


def test_restore_leaves_a_record_in_an_older_stash_there(repo):
    repo.observe()
    repo.git("stash", "-u")
    repo.write("lib/a.sh", "unrelated")
    repo.git("stash")
    assert repo.knowledge().derive(restore=True).written == 0
    repo.git("stash", "pop", "stash@{1}")
    assert len(repo.files()) == 1


@pytest.mark.parametrize("detail", ["echo", "echo it"])
def test_a_short_wording_does_not_flood_the_list(repo, detail):
    leak = repo.observe(STATEMENT, detail=detail)
    for number in range(11):
        repo.write(f"{number}.sh", "echo it\n")
    repo.write("notes.md", STATEMENT)
    answer = purge(repo, leak, code=1)
    assert answer["remaining"] == ["notes.md"]
    assert "short" in answer["unsearched"][0]


def test_an_ignored_file_is_searched_whatever_its_size(repo, monkeypatch):
    monkeypatch.setattr(traces, "_WINDOW", 1000)
    leak = repo.observe(STATEMENT)
    repo.write(".gitignore", "node_modules\n")
    repo.write("node_modules/a/large", "." * 2990 + STATEMENT)
    assert purge(repo, leak, code=1)["remaining"] == ["node_modules/a/large"]


def test_a_file_that_cannot_be_read_is_no_success(repo, monkeypatch):
    def windows(path, read=traces.windows):
        if path.endswith("a.sh"):
            raise PermissionError(13, "Permission denied")
        return read(path)

    monkeypatch.setattr(traces, "windows", windows)
    answer = purge(repo, repo.observe(STATEMENT), code=1)
    assert (answer["ok"], answer["remaining"]) == (False, [])
    assert "a.sh: Permission denied" in answer["unsearched"][0]


def test_copies_outside_the_work_tree_are_listed_until_they_are_gone(repo, tmp_path):
    leak = repo.lesson(STATEMENT)
    repo.commit()
    other = repo.worktree(tmp_path / "other")
    far = [tmp_path / name for name in ("all.jsonl", "report.html")]
    repo.cli("knowledge", "export", "jsonl", "-o", far[0])
    repo.cli("report", "-o", far[1])
    remaining = set(purge(repo, leak, code=1)["remaining"])
    assert {*map(str, far), str(other.root / leak.path)} < remaining
    for path in far:
        path.unlink()
    purge(other, leak)
    repo.write("notes.md", STATEMENT)  # git's history still says what to look for
    assert purge(repo, leak, code=1)["remaining"] == ["notes.md"]


def test_a_personal_lesson_leaves_the_index_of_each_repository_that_served_it(repo):
    leak = repo.json("--personal", "knowledge", "observe", *OF_A_TOPIC, STATEMENT)["digest"]
    repo.cli("--personal", "knowledge", "promote", leak, "--reason", "true")
    assert LEAK in repo.cli("knowledge", "recall", "staging").out
    repo.cli("--personal", "knowledge", "purge", leak, "--yes")
    assert_gone(repo)


def test_a_file_of_local_state_that_quotes_it_goes(repo):
    leak = repo.observe(STATEMENT)
    repo.write(".git/hardwon/hook-failures.log", json.dumps(STATEMENT))
    assert purge(repo, leak, "--dry-run")["remaining"] == purge(repo, leak)["remaining"] == []
    assert_gone(repo)


@pytest.mark.parametrize("verb", [("merge", "--into"), ("retire", "--by")])
def test_what_it_handed_to_other_lessons_is_taken_back(repo, verb):
    knowledge = repo.knowledge()
    leak, heir, last = (repo.lesson(text) for text in (STATEMENT, "a.sh is slow", "a.sh lags"))
    knowledge.amend(heir.id, applies_to=["docs/*.md"])
    paths = [f"{LEAK}/*", "docs/*.md"]
    knowledge.amend(leak.id, verified_by=f"true {LEAK}", applies_to=paths, guard=True)
    for giver, taker in ((leak, heir), (heir, last)):
        repo.cli("knowledge", verb[0], giver.id, verb[1], taker.id, "--reason", "the same")
        repo.cli("knowledge", "verify", "--run")
    repo.cli("knowledge", "export", "jsonl", "-o", "all.jsonl")
    assert purge(repo, leak, "--dry-run")["remaining"] == purge(repo, leak)["remaining"] == []
    assert_gone(repo)
    assert LEAK not in (repo.root / "all.jsonl").read_text()
    [left] = knowledge.records()
    assert (left.id, left.guard, left.verified_by) == (last.id, True, None)
    assert left.applies_to == ("docs/*.md",)
    assert knowledge.check() == []


def test_a_check_that_is_in_the_users_files_too_is_no_copy(repo):
    leak = repo.lesson(STATEMENT, verified_by="sh lib/a.sh --check everything")
    repo.write("Makefile", "test:\n\tsh lib/a.sh --check everything\n")
    assert purge(repo, leak)["remaining"] == []


def test_a_verdict_that_only_the_ledger_has_is_searched_for_and_never_restored(repo):
    leak = repo.observe("a harmless wording")
    [path] = repo.knowledge().amend(leak.id, statement=STATEMENT).paths
    (repo.root / path).unlink()
    repo.write("notes.md", STATEMENT)
    assert purge(repo, leak, code=1)["remaining"] == ["notes.md"]
    (repo.root / "notes.md").unlink()
    assert_gone(repo)


def test_a_trap_goes_with_its_candidate_and_the_others_stay(repo):
    def learn(traps):
        for target in (LEAK, "other"):
            traps.add(Trap(f"make {target}", SCRIPT, sessions=["a", "b"], day="2026-12-25"))

    change_traps(Workspace(repo.root), learn)
    leak = repo.observe(STATEMENT, subject=f"command:make {LEAK}", key=f"trap:make/{LEAK}")
    purge(repo, leak)
    assert_gone(repo)
    assert list(read_traps(Workspace(repo.root)).known) == ["make other"]


@pytest.mark.parametrize("filter", ["blob:none", "tree:0"])
def test_a_partial_clone_is_purged_and_says_what_history_it_lacks(repo, tmp_path, filter):
    leak = repo.lesson(STATEMENT)
    repo.commit()
    repo.write("docs/guide.md", "newer")
    repo.commit()
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = repo.clone(tmp_path / "clone", f"--filter={filter}")
    assert "partial clone" in purge(clone, leak, code=1)["unsearched"][0]
    assert clone.files() == []


ADDED = f"the side door opens to {LEAK} as well"


def with_addition(repo, settle):
    """A lesson, and a claim in other words that adds a detail to it through its key."""
    lesson = repo.lesson("The staging door needs a word", key="door")
    addition = repo.observe("Staging is behind a password", key="door", detail=ADDED)
    if settle:
        repo.cli("knowledge", "amend", lesson.id, f"--{settle}-additions")
    return lesson, addition


@pytest.mark.parametrize("settle", ["accept", "drop"])
def test_a_purged_addition_leaves_no_name_or_hash_in_its_lesson(repo, settle):
    lesson, addition = with_addition(repo, settle)
    repo.observe(lesson.statement, applies_to=["docs"])
    repo.cli("knowledge", "amend", lesson.id, "--accept-additions")
    repo.knowledge().retire(lesson.id, reason="fixed")
    repo.knowledge().restore(lesson.id, reason="not fixed")
    digest = purge(repo, addition)["digest"]
    assert [path for path in repo.files("verdicts") if digest in path.read_text()] == []
    assert repo.knowledge().check() == []
    [left] = repo.knowledge().records()
    assert (left.digest, left.detail, left.applies_to) == (lesson.digest, "", ("docs",))
    assert_gone(repo)


def test_a_verdict_that_settled_other_additions_too_keeps_those(repo):
    lesson, addition = with_addition(repo, settle=None)
    repo.observe(lesson.statement, applies_to=["docs"])
    repo.cli("knowledge", "amend", lesson.id, "--accept-additions")
    digest = purge(repo, addition)["digest"]
    assert [path for path in repo.files("verdicts") if digest in path.read_text()] == []
    assert repo.knowledge().records()[0].applies_to == ("docs",)


def test_exports_lose_the_detail_that_a_lesson_had_from_the_claim(repo):
    lesson, addition = with_addition(repo, "accept")
    repo.lesson("harmless", detail='a "harmless" detail')
    repo.knowledge().export("markdown", "LESSONS.md")
    repo.knowledge().export("claude-rules")
    repo.cli("knowledge", "export", "jsonl", "--output", "all.jsonl")
    assert purge(repo, addition)["remaining"] == []
    for name in ("LESSONS.md", "all.jsonl", f".claude/rules/hardwon-{lesson.digest}.md"):
        text = (repo.root / name).read_text()
        assert lesson.statement in text and LEAK not in text
    lines = (repo.root / "all.jsonl").read_text().splitlines()
    assert {json.loads(line)["detail"] for line in lines} == {"", 'a "harmless" detail'}


@pytest.mark.parametrize("settle", [None, "accept", "drop"])
def test_the_additions_of_a_purged_lesson_are_looked_for(repo, settle):
    lesson, addition = with_addition(repo, settle)
    repo.write("detail.txt", ADDED)
    repo.write("wording.txt", "staging is behind a password")
    remaining = purge(repo, lesson, code=1)["remaining"]
    assert {"detail.txt", "wording.txt", f".hardwon/candidates/{addition.id}.md"} < set(remaining)
    assert repo.knowledge().check() == []
