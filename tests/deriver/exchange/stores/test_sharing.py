import os
from pathlib import Path

import pytest

from hardwon.deriver import Knowledge
from hardwon.ledger.system import user_folders
from payloads import START, Client
from support import Repo, observe_arguments

SED = "This laptop has the BSD sed"


def personal(repo, *arguments, **options):
    return repo.cli("--personal", "knowledge", *arguments, **options)


def served(repo, words="sed"):
    return [(each.store, each.detail) for each in repo.knowledge().recall(words).results]


def test_the_personal_store_is_made_on_first_use_and_served_everywhere(repo, tmp_path):
    assert not served(repo)
    assert not os.path.exists(user_folders.personal_store())
    nowhere = Repo(tmp_path)
    digest = nowhere.json("--personal", *observe_arguments(SED, "command:sed"))["digest"]
    assert not served(repo)
    personal(nowhere, "promote", digest, "--reason", "true")
    assert served(repo) == [("personal", "")]
    assert personal(repo, "recall", "sed", "--json").json["results"][0]["store"] == "personal"
    assert repo.json("--personal", "doctor")["problems"] == []
    refusal = repo.cli("knowledge", "retire", digest, "--reason", "new laptop", code=1)
    assert "hardwon --personal" in refusal.err
    personal(repo, "retire", digest, "--reason", "new laptop")
    assert not served(repo)
    assert not repo.git("status", "--porcelain")


def test_under_personal_a_file_is_read_from_where_the_user_stands(repo):
    repo.write("docs/notes.md", "- Never run sed in place without a suffix on this laptop.\n")
    assert personal(repo, "import", "markdown", "notes.md", "--json", cwd="docs").json["imported"]
    assert "hardwon --personal knowledge list" in personal(repo, "show", "abcdef12", code=1).err
    assert "leave out --personal" in repo.cli("--personal", "init", code=2).err


def test_sharing_to_personal_makes_a_lesson_once(repo, tmp_path):
    lesson = repo.lesson(SED, "command:sed", detail="Write sed -i ''.")
    repo.knowledge().amend(lesson.id, guard=True)
    shared = repo.knowledge().share(lesson.id, to="personal")
    assert [(r.status, r.guard, r.source["repository"]) for r in shared.records] == [
        ("lesson", True, "repo")
    ]
    assert served(Repo.create(tmp_path / "other")) == [("personal", "Write sed -i ''.")]
    before = sorted(Path(shared.root, ".hardwon").rglob("*"))
    assert "1 already there" in repo.cli("knowledge", "share", lesson.id, "--to", "personal").out
    assert sorted(Path(shared.root, ".hardwon").rglob("*")) == before


def test_sharing_never_promotes_what_somebody_else_left_waiting(repo, tmp_path, set_clock):
    Knowledge.personal().observe(kind="defect", subject="command:sed", statement=SED, detail="No.")
    set_clock("2026-12-26T09:00:00Z")
    repo.knowledge().share(repo.lesson(SED, "command:sed").id, to="personal")
    assert served(Repo.create(tmp_path / "other")) == [("personal", "")]


def test_sharing_to_a_checkout_leaves_a_candidate_with_its_source(repo, org):
    lesson = repo.lesson(SED, "command:sed", evidence=["commit:HEAD"], key="bsd-sed")
    repo.observe(SED, "command:sed", detail="An addition that nobody reviewed.")
    for count in (1, 0):
        shared = repo.json("knowledge", "share", lesson.id, "--to", "../org-lessons")
        assert len(shared["records"]) == count
    (waiting,) = org.waiting()
    assert (waiting.key, waiting.detail, waiting.evidence) == ("bsd-sed", "", ())
    assert (waiting.source["repository"], waiting.source["id"][-16:]) == ("repo", lesson.digest)


def test_only_reviewed_lessons_that_pass_the_bar_are_shared(repo, org):
    waiting = repo.observe()
    private = repo.lesson("Ask ops.lead@corp-mail.com for the keys", "topic:x", allow=["personal"])
    sound = repo.lesson(SED, "command:sed")
    for to in ("personal", org.root):
        assert "candidate" in repo.cli("knowledge", "share", waiting.id, "--to", to, code=1).err
        refusal = repo.cli("knowledge", "share", sound.id, private.id, "--to", to, code=None)
        assert "refused as personal" in refusal.err
    assert not org.waiting()
    assert not Knowledge.personal().records("all")
    for place in (".", "docs", "nowhere", ""):
        repo.cli("knowledge", "share", sound.id, "--to", place, code=2)


def test_a_personal_lesson_is_elevated_to_the_users_own_file_only(repo, tmp_path):
    digest = (
        repo.knowledge().share(repo.lesson(SED, "command:sed").id, to="personal").records[0].digest
    )
    other = Repo.create(tmp_path / "other")
    assert "--global" in personal(other, "elevate", digest, code=2).err
    for first in ((), ("--personal",)):
        (path,) = other.json(*first, "knowledge", "elevate", digest, "--global")["paths"]
        assert SED in Path(path).expanduser().read_text()
        assert other.json(*first, "knowledge", "elevate", digest, "--remove")["paths"] == [path]
    assert not other.git("status", "--porcelain")


@pytest.mark.parametrize("agent", ["claude", "gemini"])
def test_no_setting_lets_an_agent_review_in_the_personal_store(repo, agent):
    lesson, store = repo.lesson(), Repo(Knowledge.personal().root)
    for each in (repo, store):
        each.write(".hardwon/config.toml", "agents_may_review = true\n")
    env = Client(repo, agent).shell_env
    digest = repo.json("--personal", *observe_arguments(SED, "command:sed"), env=env)["digest"]
    for arguments in (
        ("--personal", "knowledge", "promote", digest, "--reason", "mine"),
        ("-C", store.root, "knowledge", "promote", digest, "--reason", "mine"),
        ("knowledge", "share", lesson.id, "--to", "personal"),
        ("knowledge", "share", lesson.id, "--to", store.root),
    ):
        assert "for people" in repo.cli(*arguments, env=env, code=1).err


@pytest.mark.parametrize("agent", ["claude", "gemini"])
def test_an_agent_does_not_get_round_the_refusal_in_another_checkout(repo, org, agent):
    client = Client(repo, agent)
    client.send(START)
    promote = ("knowledge", "promote", org.observe().id, "--reason", "mine")
    assert "for people" in repo.cli("-C", org.root, *promote, env=client.shell_env, code=1).err
    after_cd = client.shell_env | {"OLDPWD": str(repo.root)}
    assert "for people" in org.cli(*promote, env=after_cd, code=1).err
    repo.cli("-C", org.root, *promote)


def test_a_personal_candidate_is_not_missing_its_file(repo):
    repo.cli("--personal", *observe_arguments())
    assert "missing" not in repo.cli("--personal", "knowledge", "candidates").out


def test_the_personal_check_finds_a_retired_lesson_in_the_users_own_file(repo):
    mine, theirs = repo.lesson("This laptop has the BSD sed", "command:sed"), repo.lesson()
    repo.cli("knowledge", "share", mine.id, "--to", "personal")
    repo.cli("knowledge", "elevate", theirs.id, "--global")
    repo.cli("--personal", "knowledge", "elevate", mine.digest, "--global")
    repo.cli("--personal", "knowledge", "check", "--strict")
    repo.cli("--personal", "knowledge", "amend", mine.digest, "--statement", "sed here is BSD's")
    said = repo.cli("--personal", "knowledge", "check").out
    assert f"hardwon --personal knowledge elevate {mine.digest[:8]} --global" in said
    repo.cli("--personal", "knowledge", "retire", mine.digest, "--reason", "a new laptop")
    assert "no longer stands" in repo.cli("--personal", "knowledge", "check", code=1).out


@pytest.mark.parametrize("place", ["personal", "waiting", "promoted"])
def test_sharing_a_corrected_lesson_replaces_its_copy(repo, org, place):
    to, store = (
        ("personal", Knowledge.personal()) if place == "personal" else (org.root, org.knowledge())
    )
    knowledge = repo.knowledge()
    lesson = repo.lesson(SED, "command:sed", detail="Use -i.", applies_to=["lib"])
    (copy,) = knowledge.share(lesson.id, to=to).records
    if place == "promoted":
        store.promote(copy.id, reason="true")
    store.amend(copy.id, severity="info")
    assert knowledge.share(lesson.id, to=to).unchanged
    for fields in (
        {"detail": "Never use -i."},
        {"statement": "This laptop has the GNU sed now", "applies_to": ()},
        {"statement": SED, "detail": ""},
    ):
        knowledge.amend(lesson.id, **fields)
        assert "1 replaced" in repo.cli("knowledge", "share", lesson.id, "--to", to).out
        (now,) = (each for each in store.records("all") if each.about == "command:sed")
        assert {name: getattr(now, name) for name in fields} == fields
        assert (now.severity, now.status == "candidate") == ("info", place == "waiting")
        assert not knowledge.share(lesson.id, to=to).records


@pytest.mark.parametrize("is_shared_already", [False, True])
def test_sharing_a_successor_replaces_the_copy_of_the_retired_lesson(repo, is_shared_already):
    old, new = repo.lesson(SED, "command:sed"), repo.lesson("Call gsed instead", "command:sed")
    repo.knowledge().share(old.id, *[new.id] * is_shared_already, to="personal")
    repo.knowledge().retire(old.id, by=new.id, reason="corrected")
    repo.knowledge().share(new.id, to="personal")
    assert [each.statement for each in Knowledge.personal().records("lesson")] == [new.statement]


def test_an_agent_may_not_replace_a_copy_that_was_reviewed(repo, org):
    lesson, claude = repo.lesson(SED, "command:sed"), Client(repo, "claude")
    (copy,) = repo.knowledge().share(lesson.id, to=org.root).records
    org.knowledge().promote(copy.id, reason="true")
    repo.knowledge().amend(lesson.id, detail="Use -i.")
    claude.send(START)
    again = ("knowledge", "share", lesson.id, "--to", org.root)
    assert "for people" in repo.cli(*again, env=claude.shell_env, code=1).err
