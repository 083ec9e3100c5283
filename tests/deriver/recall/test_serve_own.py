"""With `serve_own`, a clone is served its own notes before anyone has reviewed them."""

import shutil

import pytest

from payloads import PROMPT, START, Client
from support import jsonl, observe_arguments

NOTE = "a.sh prints the wrong word"


@pytest.fixture
def repo(repo):
    repo.write(".hardwon/config.toml", "serve_own = true\n")
    return repo


def served(repo, file="lib/a.sh"):
    return [each.statement for each in repo.knowledge().recall(files=[file], strict=True).results]


def test_it_follows_the_setting(repo):
    repo.observe()
    for setting, expected in (("true", [NOTE]), ("false", []), ("true", [NOTE])):
        repo.write(".hardwon/config.toml", f"serve_own = {setting}\n")
        assert served(repo) == expected


def test_every_way_of_serving_marks_it_and_none_holds_an_edit(repo):
    repo.observe()
    repo.observe("use tabs everywhere", ".")
    repo.observe("The gateway drops websocket frames over four megabytes", "lib/b.sh")
    heard = {
        "use tabs": Client(repo, "claude", "s1").hears(START),
        NOTE: Client(repo, "claude", "s2").uses("edit", "lib/a.sh"),
        "gateway": Client(repo, "claude", "s3").hears(
            PROMPT, prompt="fix the gateway that drops websocket frames"
        ),
        "websocket": Client(repo, "claude", "s4").fails(
            "gateway drops websocket frames over four megabytes"
        ),
        "wrong word": repo.cli("knowledge", "recall", "wrong", "word").out,
    }
    for words, text in heard.items():
        [line] = [line for line in text.splitlines() if words in line and line.startswith("- ")]
        assert line.endswith("unreviewed")
        assert not any(word in text for word in ("Reviewed", "held", "pending"))


def test_it_is_served_once_and_is_no_risk(repo):
    repo.observe()
    repo.observe(detail="twice now")
    claude = Client(repo, "claude")
    assert [claude.uses("read", "lib/a.sh").count(NOTE) for _ in range(2)] == [1, 0]
    assert len(repo.knowledge().recall("wrong word", include_pending=True).results) == 1
    assert repo.knowledge().preflight(NOTE, files=["lib/a.sh"]).matches == ()


def test_a_note_of_an_open_episode_is_served_at_once(repo):
    claude = Client(repo, "claude")
    claude.send(START)
    assert served(repo) == []
    repo.cli(*observe_arguments(), env=claude.shell_env)
    assert (served(repo), repo.files()) == ([NOTE], [])


@pytest.mark.parametrize("verb", ["reject", "archive", "retire", "merge", "purge"])
def test_what_no_longer_waits_is_not_served(repo, verb):
    note, other = repo.observe(), repo.lesson("greetings are tested", "lib/b.sh")
    assert served(repo) == [NOTE]
    if verb in ("archive", "retire"):
        repo.knowledge().promote(note.id, reason="true")
        assert [each.status for each in repo.knowledge().recall("wrong").results] == ["lesson"]
    more = {"merge": ("--into", other.id), "purge": ("--yes",)}.get(verb, ("--reason", "no"))
    repo.cli("knowledge", verb, note.id, *more)
    assert NOTE not in served(repo)
    if verb == "purge":
        assert not any(NOTE.encode() in p.read_bytes() for p in repo.root.rglob("*") if p.is_file())


def test_a_teammates_candidate_is_never_served_and_their_purge_holds(repo, tmp_path):
    note = repo.observe()
    repo.commit()
    teammate = repo.clone(tmp_path / "teammate")
    assert (served(repo), served(teammate)) == ([NOTE], [])
    teammate.cli("knowledge", "purge", note.id, "--yes")
    teammate.commit()
    repo.git("pull", "--ff-only", str(teammate.root))
    assert served(repo) == []


@pytest.mark.parametrize("edited", ["wrong word", "only on dash", "lib/b.sh"])
def test_a_hand_edit_changes_nothing(repo, edited):
    repo.observe(detail="only on dash", applies_to=["lib/b.sh"])
    [path] = (repo.root / ".hardwon/candidates").glob("*.md")
    path.write_text(path.read_text().replace(edited, "forged"))
    [result] = repo.knowledge().recall(files=["lib/b.sh"]).results
    assert (result.statement, result.detail) == (NOTE, "only on dash")
    assert repo.knowledge().recall("forged").results == ()


def test_imports_are_left_out(repo):
    repo.write("old.jsonl", jsonl({"kind": "defect", "subject": "lib/a.sh", "statement": NOTE}))
    repo.cli("knowledge", "import", "jsonl", "old.jsonl")
    assert (len(repo.waiting()), served(repo)) == (1, [])


def test_worktrees_share_it_and_it_goes_with_the_ledger(repo, tmp_path):
    repo.commit()
    other = repo.worktree(tmp_path / "other")
    assert served(other) == []
    repo.observe()
    assert served(other) == [NOTE]
    shutil.rmtree(repo.root / ".git/hardwon")
    assert (served(repo), served(other)) == ([], [])


def test_own_notes_do_not_crowd_lessons_out_of_the_brief(repo):
    repo.lesson("CI runs on dash", "topic:ci")
    repo.knowledge().observe_many(
        {"kind": "drift", "subject": "topic:ci", "statement": f"note {n}"} for n in range(30)
    )
    text = repo.knowledge().brief().text
    assert "CI runs on dash" in text
    assert "30 unreviewed notes" in text
