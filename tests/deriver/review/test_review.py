"""The verbs of review, through the library and the commands."""

import pytest

from hardwon.deriver import HardwonError, InputError, RefusedError, Selection
from support import TOKEN, jsonl, observe_arguments

WORDY = "The installer deletes the cache folder whenever the network drops"
ALIKE = "The installer deletes the cache folder whenever the network stalls"
EMAIL = "maria.lopez@northwind-mail.com"


def statuses(repo, *captures):
    return [repo.knowledge().show(capture.id)[0].status for capture in captures]


def lesson(repo, *arguments, **fields):
    capture = repo.observe(*arguments, **fields)
    assert repo.knowledge().promote(capture.id, reason="true").records
    return capture


def on_two_branches(repo, here, there):
    repo.commit()
    repo.git("checkout", "-q", "-b", "there")
    there()
    repo.commit()
    repo.git("checkout", "-q", "main")
    here()
    repo.commit()
    repo.git("merge", "-q", "--no-edit", "there")


@pytest.fixture
def knowledge(repo):
    return repo.knowledge()


@pytest.fixture
def observe(repo, set_clock):
    """Observes a minute later each time, so that ids are in the order of the calls."""
    minutes = iter(range(20, 60))

    def later(*arguments, **fields):
        set_clock(f"2026-12-25T11:{next(minutes)}:00Z")
        return repo.observe(*arguments, **fields)

    return later


def test_a_rejected_claim_that_comes_back_waits_in_its_group(repo, observe):
    first = observe()
    observe("a.sh ignores LANG")
    repo.cli("knowledge", "reject", first.id, "--reason", "a one-off")
    observe()
    heading = repo.cli("knowledge", "candidates").out.splitlines()[0]
    assert heading == "about lib/a.sh  route project  awaiting 2  rejected 1  episodes 3"


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize(
    ("verb", "status", "restored"),
    [
        ("promote", "lesson", "candidate"),
        ("reject", "rejected", "candidate"),
        ("merge", "merged", "lesson"),
        ("retire", "retired", "lesson"),
        ("archive", "archived", "lesson"),
    ],
)
def test_a_verb_adds_one_file_and_restore_takes_it_back(repo, verb, status, restored, count):
    end = repo.observe("the one to keep")
    claims = [repo.observe(f"claim {number}") for number in range(count)]
    refs = [claim.digest[:8] for claim in claims]
    if restored == "lesson":
        repo.cli("knowledge", "promote", *refs, "--reason", "true")
    repo.commit()
    command = ("knowledge", verb, *refs, "--reason", "why", *["--into", end.id] * (verb == "merge"))

    [path] = repo.json(*command)["paths"]
    assert statuses(repo, *claims, end) == [status] * count + ["candidate"]
    assert repo.git("status", "--porcelain", "-uall") == f"?? {path}"
    assert f"- `{refs[0]}` claim 0" in (repo.root / path).read_text()

    again = repo.json(*command)
    assert (again["paths"], len(again["unchanged"])) == ([], count)
    repo.cli("knowledge", "restore", *refs)
    assert statuses(repo, *claims) == [restored] * count


@pytest.mark.parametrize(("verb", "status"), [("promote", "lesson"), ("reject", "rejected")])
def test_filters_select_and_a_dry_run_writes_nothing(repo, verb, status):
    claims = [
        repo.observe("one"),
        repo.observe("two", "docs/guide.md"),
        repo.observe("three", "command:make", kind="friction"),
        repo.observe("four", "topic:ci"),
        repo.observe("five", "topic:other"),
    ]
    assert f"would {verb} 5" in repo.cli("knowledge", verb, "--all", "--dry-run").out
    assert not repo.files("verdicts")
    filters = ["--about=lib", "--route=documentation", "--kind=friction"]
    for done, only in enumerate([*filters, f"--episode={claims[3].episode}", "--all"], 1):
        repo.cli("knowledge", verb, only, "--reason", "why")
        assert statuses(repo, *claims) == [status] * done + ["candidate"] * (5 - done)


@pytest.mark.parametrize(
    ("command", "code", "said"),
    [
        ("promote REF", 2, "needs its grounds"),
        ("promote --reason x", 2, "no records were named"),
        ("promote REF --all --reason x", 2, "not both"),
        ("promote REF ffffffff --reason x", 1, "no record starts with ffffffff"),
        ("promote --episode 20200101-000000-00000000 --reason x", 1, "20200101-000000-00000000"),
        ("promote REF --reason x --class rumour", 2, "unknown class"),
        ("reject REF", 2, "a reason is needed"),
        ("merge REF --into REF", 2, "into itself"),
        ("retire REF --by REF --reason x", 2, "cannot replace itself"),
        ("amend REF", 2, "nothing to amend"),
        ("amend REF --statement=", 2, "missing or empty"),
        ("amend REF --subject ../elsewhere", 2, "outside the repository"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(repo, command, code, said):
    words = command.replace("REF", repo.observe().id).split()
    assert said in repo.cli("knowledge", *words, code=code).err
    assert not repo.files("verdicts")


def test_the_lowest_id_stands_for_a_promoted_claim(repo, knowledge, observe):
    first, second = observe(), observe(evidence=["issue:7"])
    knowledge.promote(second.id, evidence=["commit:HEAD"], class_="convention")
    third = observe()
    assert statuses(repo, first, second, third) == ["lesson", "sighting", "sighting"]
    [record] = knowledge.records()
    assert (record.frequency, record.class_) == (3, "convention")
    assert record.evidence == ("issue:7", f"commit:{repo.git('rev-parse', 'HEAD')}")


def test_amend_changes_fields_and_keeps_identity(repo):
    claim = lesson(repo, detail="old", evidence=["issue:7"])
    fields = {"statement": "new", "summary": "short", "severity": "error", "verified_by": "true"}
    options = [f"--{name.replace('_', '-')}={value}" for name, value in fields.items()]
    options += ["--subject=docs/guide.md", "--applies-to=lib/*.sh", "--detail="]
    repo.cli("knowledge", "amend", claim.id, *options)

    shown = repo.json("knowledge", "show", claim.digest)
    fields |= {"about": "docs/guide.md", "route": "documentation", "applies_to": ["lib/*.sh"]}
    fields |= {"detail": "", "id": claim.id, "status": "lesson", "evidence": ["issue:7"]}
    assert {name: shown[name] for name in fields} == fields
    assert {step["verb"] for step in shown["history"]} == {"promote", "amend"}
    assert repo.json("knowledge", "amend", claim.id, *options)["paths"] == []


def test_mute_counts_repeats_without_queueing_them(repo, knowledge):
    first = repo.observe()
    knowledge.reject(first.id, reason="noise", mute=True)
    second = repo.observe()
    [group] = knowledge.groups()
    assert (len(group.candidates), len(group.rejected), len(group.episodes)) == (0, 2, 2)
    knowledge.restore(first.digest)
    assert statuses(repo, first, second, repo.observe()) == ["candidate"] * 3


def test_records_with_a_lessons_key_are_its_sightings(repo, knowledge, observe):
    first, second = observe("one way", key="lock"), observe("another way", key="lock")
    knowledge.promote(select=Selection(), reason="true")
    assert statuses(repo, first, second) == ["lesson", "sighting"]
    knowledge.retire(first.id, reason="fixed")
    third = observe("a third way", key="lock")
    assert statuses(repo, first, second, third) == ["retired", "sighting", "candidate"]


def test_a_retired_claim_seen_again_waits_and_no_restore_of_a_merge_serves_it(
    repo, knowledge, observe
):
    old, other = lesson(repo), lesson(repo, "its successor")
    knowledge.retire(old.id, reason="fixed", by=other.id)
    assert knowledge.show(old.id)[0].superseded_by == other.id
    new = observe()
    assert statuses(repo, old, new) == ["retired", "candidate"]
    knowledge.merge(new.id, into=other.id)
    knowledge.restore(new.digest)
    assert [record.id for record in knowledge.records()] == [other.id]
    assert statuses(repo, new) == ["candidate"]


def test_merges_count_toward_the_end_of_the_chain_unless_it_is_rejected(repo, knowledge):
    a, b, c = repo.observe("a", evidence=["issue:7"]), repo.observe("b"), repo.observe("c")
    knowledge.merge(a.id, into=b.id)
    knowledge.merge(b.id, into=c.id)
    end, _ = knowledge.show(c.id)
    assert (len(end.episodes), end.evidence) == (3, ("issue:7",))
    with pytest.raises(InputError, match="into itself"):
        knowledge.merge(c.id, into=a.id)
    knowledge.reject(c.id, reason="wrong")
    assert statuses(repo, a, b, c) == ["merged", "candidate", "rejected"]
    with pytest.raises(HardwonError, match="its status is rejected"):
        knowledge.merge(b.id, into=c.id)


def test_a_merge_into_an_absent_record_is_void(repo, knowledge):
    a, b = repo.observe("a"), repo.observe("b")
    knowledge.merge(a.id, into=b.id)
    (repo.root / knowledge.show(b.id)[0].path).unlink()
    assert statuses(repo, a) == ["candidate"]


def test_a_circle_of_merges_is_contested(repo, knowledge):
    a, b = repo.observe("a"), repo.observe("b")
    on_two_branches(
        repo, lambda: knowledge.merge(a.id, into=b.id), lambda: knowledge.merge(b.id, into=a.id)
    )
    assert statuses(repo, a, b) == ["contested", "contested"]
    knowledge.promote(a.id, reason="the better wording")
    assert statuses(repo, a, b) == ["lesson", "merged"]


@pytest.mark.parametrize(("verb", "status"), [("promote", "lesson"), ("reject", "rejected")])
def test_promote_here_and_reject_there_is_contested_until_settled(repo, knowledge, verb, status):
    claim = repo.observe()
    on_two_branches(
        repo,
        lambda: knowledge.promote(claim.id, reason="true"),
        lambda: knowledge.reject(claim.id, reason="false"),
    )
    knowledge.amend(claim.id, summary="another field settles nothing")
    assert (statuses(repo, claim), knowledge.records()) == (["contested"], [])
    assert repo.cli("knowledge", "show", claim.id).out.count("(disputed)") == 2
    repo.cli("knowledge", verb, claim.id, "--reason", "agreed")
    assert statuses(repo, claim) == [status]


def test_taking_a_side_repeats_all_that_it_said(repo, knowledge):
    claim = repo.observe()
    on_two_branches(
        repo,
        lambda: knowledge.promote(claim.id, reason="true"),
        lambda: knowledge.reject(claim.id, reason=f"ask {EMAIL}", mute=True, allow=["personal"]),
    )
    [side] = [step for step in knowledge.show(claim.id)[1] if step.verb == "reject"]
    knowledge.settle(claim.id, verdict=side.verdict)
    assert statuses(repo, claim, repo.observe()) == ["rejected", "rejected"]
    assert knowledge.check() == []


def test_two_rewordings_are_contested_until_a_third(repo, knowledge):
    claim = lesson(repo)
    on_two_branches(
        repo,
        lambda: knowledge.amend(claim.id, statement="mine"),
        lambda: knowledge.amend(claim.id, statement="theirs", severity="error"),
    )
    assert knowledge.show(claim.id)[0].contested == ("statement",)
    promoted = repo.cli("knowledge", "promote", claim.id, "--reason", "either will do")
    assert "is still contested on its statement" in promoted.err
    [record] = knowledge.amend(claim.id, statement="mine").records
    assert (record.status, record.statement, record.severity) == ("lesson", "mine", "error")


def test_one_claim_promoted_on_two_branches_is_one_lesson_and_one_retire_ends_it(repo, knowledge):
    on_two_branches(repo, lambda: lesson(repo), lambda: lesson(repo))
    [record] = knowledge.records()
    assert record.frequency == 2
    knowledge.retire(record.id, reason="fixed")
    assert sorted(each.status for each in knowledge.records("all")) == ["retired", "sighting"]


def test_a_verdict_from_loosely_typed_arguments_can_be_read_back(repo, knowledge):
    claim = repo.observe()
    knowledge.reject(claim.id, reason="noise", mute=1)
    (repo.root / ".git/hardwon/index.sqlite").unlink()
    assert (statuses(repo, claim), knowledge.check()) == (["rejected"], [])


def test_a_filter_selects_even_at_its_lowest_value(repo):
    claim = repo.observe()
    repo.cli("knowledge", "promote", "--min-episodes", "1", "--reason", "so")
    assert statuses(repo, claim) == ["lesson"]


def test_reverting_a_verdicts_commit_undoes_it(repo, knowledge):
    claim = repo.observe()
    repo.commit()
    knowledge.promote(claim.id, reason="true")
    repo.commit()
    knowledge.retire(claim.id, reason="fixed")
    for commit, status in ((repo.commit(), "lesson"), ("HEAD~2", "candidate")):
        repo.git("revert", "--no-edit", commit)
        assert statuses(repo, claim) == [status]


def test_a_duplicate_is_refused_with_the_merge_that_resolves_it(repo):
    lesson(repo, WORDY)
    repeat = repo.observe(ALIKE)
    refused = repo.cli("knowledge", "promote", repeat.id, "--reason", "x", "--json", code=6)
    assert refused.out == ""
    repo.cli(*refused.err.partition('"hint": "hardwon ')[2].partition(" (or")[0].split())
    assert statuses(repo, repeat) == ["merged"]


def test_in_bulk_the_refused_are_listed_and_the_rest_go_through(repo, observe):
    repo.write("README.md", "# Notes\nAlways run migrations before seeding fixtures.\n")
    repo.commit()
    claims = [observe(WORDY), observe(ALIKE), observe("Run migrations before seeding fixtures")]
    answer = repo.json("knowledge", "promote", "--all", "--reason", "x")
    assert [(each["id"], each["code"]) for each in answer["refused"]] == [
        (claims[1].id, 6),
        (claims[2].id, 7),
    ]
    assert statuses(repo, *claims) == ["lesson", "candidate", "candidate"]
    named = ("knowledge", "promote", claims[2].id, "--reason", "x")
    assert "README.md:2" in repo.cli(*named, code=7).err
    repo.cli(*named, "--allow", "derivable")
    repo.cli("knowledge", "promote", claims[1].id, "--reason", "x", "--allow", "duplicate")
    assert statuses(repo, *claims) == ["lesson"] * 3


def test_records_untracked_files_and_long_lines_make_nothing_derivable(repo, knowledge):
    claim = repo.observe(WORDY)
    repo.write("bundle.js", WORDY + ";" * 600)
    repo.commit()
    repo.write("scratch.txt", WORDY)
    assert knowledge.promote(claim.id, reason="x").refused == ()


def test_a_class_that_cannot_run_says_skipped(repo):
    claim = repo.observe(WORDY)
    repo.write(".git/index", "git cannot read this")
    screened = repo.cli("knowledge", "screen", *observe_arguments(WORDY)[2:])
    assert "derivable   skipped" in screened.out
    promoted = repo.cli("knowledge", "promote", claim.id, "--reason", "x", "--json")
    assert promoted.json["skipped"] == ["derivable"]
    assert "skipped" in promoted.err
    assert "skipped" in screened.err


@pytest.mark.parametrize(
    ("statement", "code", "refused", "outcome"),
    [
        ("b.sh needs a terminal", 0, [], "record"),
        (f"log in as {EMAIL} with {TOKEN}", 3, ["credential", "personal"], "refuse"),
        (f"ask {EMAIL}", 4, ["personal"], "refuse"),
        ("As discussed above, it fails", 5, ["chatter"], "refuse"),
        (ALIKE, 6, ["duplicate"], "merge"),
        (f"{WORDY}, as discussed", 5, ["chatter", "duplicate"], "refuse"),
        ("Seed fixtures after running migrations", 7, ["derivable"], "refuse"),
    ],
)
def test_screen_reports_each_class_and_writes_nothing(repo, statement, code, refused, outcome):
    repo.write("README.md", "Seed fixtures after running migrations\n")
    lesson(repo, WORDY)
    repo.commit()
    result = repo.cli("knowledge", "screen", *observe_arguments(statement)[2:], "--json", code=code)
    results = {each["class"]: each["result"] for each in result.json["classes"]}
    assert len(results) == 5
    assert [name for name in results if results[name] != "pass"] == refused
    assert result.json["outcome"] == outcome
    assert TOKEN[4:12] not in result.out + result.err
    assert (repo.git("status", "--porcelain"), len(repo.knowledge().episodes())) == ("", 1)


def test_screen_takes_a_batch_and_exits_with_the_highest_harm(repo):
    statements = ("As discussed above, it fails", "fine", f"ask {EMAIL}")
    batch = jsonl(*({"kind": "defect", "subject": ".", "statement": s} for s in statements))
    assert len(repo.json("knowledge", "screen", "--stdin", stdin=batch, code=4)["results"]) == 3
    assert repo.cli("knowledge", "screen", "x", code=2).err.startswith("error: the ")


@pytest.mark.parametrize(
    "command",
    [
        *(f"{verb} REF --reason" for verb in ("promote", "reject", "retire", "archive", "restore")),
        "merge REF --into REF --reason",
        "promote REF --evidence",
        "promote REF --reason x --class",
        "amend REF --summary x --reason",
        *(
            f"amend REF --{field}"
            for field in ("statement", "detail", "subject", "applies-to", "summary", "verified-by")
        ),
    ],
)
def test_a_secret_is_refused_before_any_write(repo, command):
    words = command.replace("REF", repo.observe().id).split()
    result = repo.cli("knowledge", *words, f"doc:{TOKEN}", code=3)
    assert TOKEN[4:12] not in result.out + result.err
    assert TOKEN.encode() not in repo.everything_written()
    assert not repo.files("verdicts")


def test_nothing_allows_a_secret(repo, knowledge):
    with pytest.raises((InputError, RefusedError)):
        knowledge.reject(repo.observe().id, reason=TOKEN, allow=["credential"])
    assert not repo.files("verdicts")


def test_a_verdict_takes_the_origin_only_of_an_episode_that_it_is_in(repo, knowledge):
    claim = repo.observe()
    episode = knowledge.start(origin="agent")
    repo.cli("knowledge", "promote", claim.id, "--reason", "x")
    repo.cli("knowledge", "archive", claim.id, env={"HARDWON_EPISODE": episode.id})
    history = knowledge.show(claim.id)[1]
    assert [(step.author, step.origin) for step in history] == [
        ("tester", "person"),
        ("tester", "agent"),
    ]
