"""Which episode a note goes to, and what happens to episodes that nobody ends."""

import shutil

import pytest

from hardwon.deriver import HardwonError
from payloads import START, Client
from support import Repo, observe_arguments


def statuses(repo):
    return {episode.id: episode.status for episode in repo.knowledge().episodes()}


def test_three_episodes_make_one_group(repo):
    first = repo.cli("session", "start").out.strip()
    repo.cli(*observe_arguments())
    repo.cli(*observe_arguments("b.sh is slow", "lib/b.sh"))
    assert repo.files() == []
    ended = repo.json("session", "end")
    assert [repo.root / path for path in sorted(ended["paths"])] == repo.files()
    assert ended["written"] == 2
    assert repo.cli("knowledge", "derive").out == "0 written, 2 unchanged\n"

    second = repo.cli("session", "start").out.strip()
    repo.cli(*observe_arguments("a.sh says goodbye"))
    repo.cli("session", "end")
    [group] = repo.json("knowledge", "candidates", "--min-episodes", 2)["groups"]
    assert (group["about"], group["episodes"]) == ("lib/a.sh", sorted([first, second]))

    third = repo.cli("session", "start").out.strip()
    repo.cli("session", "end")
    repo.cli("session", "end")
    assert len(repo.files()) == 3
    events = repo.json("session", "show", third)["events"]
    assert [(event["event"], event.get("written")) for event in events] == [
        ("session.started", None),
        ("knowledge.derived", 0),
        ("session.ended", None),
    ]


def test_a_with_block_derives_after_an_exception(repo):
    with pytest.raises(ZeroDivisionError), repo.knowledge().session() as episode:
        captured = episode.observe(kind="defect", subject="lib/a.sh", statement="it divides by 0")
        raise ZeroDivisionError
    assert [record.id for record in repo.waiting()] == [captured.id]
    assert statuses(repo) == {episode.id: "ended"}


def test_start_returns_the_open_episode_unless_asked_for_a_new_one(repo):
    knowledge = repo.knowledge()
    assert knowledge.start().id == knowledge.start().id != knowledge.start(new=True).id


def test_the_flag_beats_the_variable(repo):
    one, other = (repo.knowledge().start(new=True).id for _ in range(2))
    env = {"HARDWON_EPISODE": one}
    assert repo.json(*observe_arguments(), env=env)["episode"] == one
    assert repo.json(*observe_arguments(), "--episode", other, env=env)["episode"] == other
    assert "--episode" in repo.cli("session", "end", code=1).err


@pytest.mark.parametrize("open_episodes", [0, 2])
def test_with_no_one_episode_a_note_gets_its_own(repo, open_episodes):
    others = [repo.knowledge().start(new=True).id for _ in range(open_episodes)]
    result = repo.cli(*observe_arguments(), "--json")
    assert "an episode of its own" in result.err
    assert result.json["episode"] not in others
    assert [record.id for record in repo.waiting()] == [result.json["id"]]


def test_a_note_for_an_ended_episode_gets_its_own(repo):
    episode = repo.knowledge().start()
    episode.end()
    captured = episode.observe(kind="drift", subject="lib", statement="late")
    assert captured.episode != episode.id
    assert [record.id for record in repo.waiting()] == [captured.id]


@pytest.mark.parametrize(("episode", "code"), [("20200101-000000-00000000", 1), ("../../x", 2)])
def test_an_unknown_episode_is_an_error(repo, episode, code):
    result = repo.cli(*observe_arguments(), env={"HARDWON_EPISODE": episode}, code=code)
    assert "NOT recorded" in result.err
    assert repo.files() == []


def test_a_start_recovers_only_this_worktrees_idle_episodes(repo, tmp_path, set_clock):
    linked = repo.worktree(tmp_path / "linked")
    theirs, idle = linked.knowledge().start(), repo.knowledge().start()
    captured = repo.observe()
    with repo.knowledge().session() as held:
        set_clock("2026-12-25T23:16:40Z")
        assert repo.knowledge().start().id == idle.id
        set_clock("2026-12-25T23:16:41Z")
        fresh = repo.knowledge().start()
        assert statuses(repo) == {
            theirs.id: "abandoned",
            idle.id: "ended",
            held.id: "open",
            fresh.id: "open",
        }
    assert [record.id for record in repo.waiting()] == [captured.id]


def test_markers_are_rebuilt(repo):
    repo.observe("ended already")
    episode = repo.knowledge().start()
    shutil.rmtree(repo.root / ".git/hardwon/open")
    assert repo.observe().episode == episode.id


def test_an_episode_survives_a_rename_of_the_folder(repo, tmp_path):
    episode = repo.knowledge().start()
    moved = Repo(repo.root.rename(tmp_path / "moved"))
    assert moved.json(*observe_arguments(subject="a.sh"), cwd="lib")["episode"] == episode.id


def test_a_deleted_file_comes_back_only_on_request(repo):
    captures = [repo.observe(), repo.observe("another")]
    repo.git("clean", "-fdq")
    assert repo.knowledge().derive().written == 0
    assert repo.knowledge().derive(restore=True, dry_run=True).written == 2
    assert repo.files() == []
    repo.knowledge().derive(restore=True)
    assert {record.id for record in repo.waiting()} == {captured.id for captured in captures}


def test_restoring_leaves_another_branchs_file_unless_its_episode_is_named(repo):
    repo.git("checkout", "-qb", "side")
    captured = repo.observe()
    repo.commit()
    repo.git("checkout", "-q", "main")
    assert repo.knowledge().derive(restore=True).written == 0
    assert repo.knowledge().episode(captured.episode).derive(restore=True).written == 1


def test_restoring_leaves_a_committed_deletion(repo):
    repo.observe()
    repo.commit()
    repo.files()[0].unlink()
    assert repo.knowledge().derive(restore=True, dry_run=True).written == 1
    repo.commit()
    assert repo.knowledge().derive(restore=True).written == 0


def test_a_dry_run_leaves_the_ledger_alone(repo):
    episode = repo.knowledge().start()
    repo.observe()
    before = episode.events()
    assert episode.derive(dry_run=True).written == 1
    assert (episode.events(), repo.files()) == (before, [])


def test_what_a_removed_worktree_left_on_no_branch_is_adopted_once(repo, tmp_path):
    linked = repo.worktree(tmp_path / "linked")
    linked.observe("committed on the branch")
    linked.commit()
    uncommitted = linked.observe("derived, never committed")
    linked.knowledge().start()
    underived = linked.observe("never derived")
    assert repo.knowledge().derive(stranded=True).written == 0
    repo.git("worktree", "remove", "--force", str(linked.root))
    repo.worktree(tmp_path / "linked")  # the same name, but another worktree
    assert repo.json("knowledge", "derive", "--stranded")["written"] == 2
    assert {record.id for record in repo.waiting()} == {uncommitted.id, underived.id}
    assert set(statuses(repo).values()) == {"ended"}
    repo.git("clean", "-fdq")
    assert repo.knowledge().derive(stranded=True).written == 0


def test_a_repository_with_no_commit_gets_record_files_only(tmp_path):
    repo = Repo.create(tmp_path / "new", commit=False)
    captured = repo.observe(evidence=["commit:HEAD"])
    assert repo.git("status", "--porcelain", "-uall") == f"?? .hardwon/candidates/{captured.id}.md"
    assert any("does not exist" in message for message in repo.warnings.messages)


def test_an_unknown_event_does_not_reopen_an_episode(repo):
    with repo.ledger(repo.observe().episode).open("a") as ledger:
        ledger.write('{"format":1,"event":"session.annotated","at":"2026-12-25T11:16:41Z"}\n')
    assert [episode.status for episode in repo.knowledge().episodes()] == ["ended"]


def test_unknown_events_are_kept_and_newer_formats_refused(repo):
    episode = repo.knowledge().start()
    line = '{"format":%d,"event":"weather.changed","at":"2026-12-25T11:16:41Z"}\n'
    with repo.ledger(episode.id).open("a") as ledger:
        ledger.write(line % 1)
    repo.observe()
    assert episode.derive().written == 1
    assert episode.events()[1]["event"] == "weather.changed"
    with repo.ledger(episode.id).open("a") as ledger:
        ledger.write(line % 2)
    with pytest.raises(HardwonError) as refused:
        episode.end()
    assert "upgrade" in refused.value.hint


@pytest.mark.parametrize("join", [("merge", "--no-edit"), ("rebase",)])
def test_branches_that_observed_the_same_and_different_things_join_cleanly(repo, join):
    for branch in ("one", "other"):
        repo.git("checkout", "-qb", branch, "main")
        with repo.knowledge().session():
            repo.observe()
            repo.observe(f"only {branch} saw this", f"topic:{branch}")
        repo.commit()
    repo.git(*join, "one")
    episodes = {group.about: len(group.episodes) for group in repo.knowledge().groups()}
    assert episodes == {"lib/a.sh": 2, "topic:one": 1, "topic:other": 1}


def test_a_persons_derive_names_the_agents_open_episode(repo):
    agent = Client(repo, "claude")
    agent.send(START)
    episode = repo.json(*observe_arguments(), env=agent.shell_env)["episode"]
    assert f"derive --episode {episode}" in repo.cli("knowledge", "derive").err
    assert repo.files() == []
    named = repo.cli("knowledge", "derive", "--episode", episode)
    assert (len(repo.files()), named.err) == (1, "")
    assert repo.cli("knowledge", "derive", env=agent.shell_env).err == ""
