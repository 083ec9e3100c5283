import os
import shutil
from pathlib import Path

import pytest

from hardwon.deriver.exchange.stores import subscribing
from hardwon.deriver.store import copies
from hardwon.ledger.system import remotes, user_folders
from payloads import START, Client
from support import TOKEN, Repo, needs_posix

FILE = ".hardwon/stores/org.toml"


def served(repo, *arguments):
    found = repo.json("knowledge", "recall", *(arguments or ("--file", "api/Dockerfile")))
    return [(result["store"], result["statement"]) for result in found["results"]]


def subscribe_by_hand(repo, url, commit, more=""):
    repo.write(FILE, f"url = '{url}'\ncommit = '{commit}'\n{more}")


def test_adding_records_one_commit_and_serves_it_with_the_remote_gone(repo, org):
    added = repo.json("store", "add", "org", org.url)
    commit = org.git("rev-parse", "HEAD")
    assert (repo.root / FILE).read_text() == f'url = "{org.url}"\ncommit = "{commit}"\n'
    assert (added["commit"], added["lessons"]) == (commit, 1)
    assert repo.git("status", "--porcelain", "-uall") == f"?? {FILE}"
    shutil.rmtree(org.root)
    shutil.rmtree(repo.root / ".git/hardwon")
    assert served(repo) == [("org", "Pin base images by digest")]
    assert "1 lesson" in repo.cli("store", "list").out + repo.cli("store", "sync").out
    assert "cannot fetch" in repo.cli("store", "update", code=1).err
    assert served(repo) == [("org", "Pin base images by digest")]


def test_update_says_what_changed_and_nothing_changes_before_it(subscriber, org):
    org.knowledge().retire(org.pin_images.id, reason="the registry does it")
    guard = org.lesson("Never destroy shared state", "command:terraform destroy")
    org.knowledge().amend(guard.id, guard=True)
    org.observe("Nobody has reviewed this yet", "topic:misc")
    org.commit()
    subscriber.cli("store", "sync")
    subscriber.cli("store", "add", "org", org.url)
    assert served(subscriber)
    told = subscriber.cli("store", "update", "org").out
    assert told.index("Guards (1)") < told.index("Promoted") < told.index("Retired (1)")
    assert "Nobody" not in told
    assert not served(subscriber)
    assert "at its newest commit" in subscriber.cli("store", "update").out


def test_a_store_that_is_not_here_is_never_passed_over(subscriber, tmp_path, new_user):
    new_user()
    for repo in (subscriber, subscriber.clone(tmp_path / "clone")):
        assert "hardwon store sync" in Client(repo, "claude").hears(START)
        for command in (("knowledge", "brief"), ("knowledge", "recall", "images"), ("doctor",)):
            assert "hardwon store sync" in repo.cli(*command, code=None).out
        assert repo.json("knowledge", "recall", "images")["absent_stores"]
        assert not repo.json("store", "list")["stores"][0]["synced"]
    subscriber.cli("store", "sync")
    assert served(repo) == served(subscriber) != []  # one copy for each user
    assert "store sync" not in repo.cli("knowledge", "brief").out


@pytest.mark.parametrize("rev", ["", "rev = 'main'", "rev = 'refs/pull/1/head'"])
def test_sync_refuses_a_commit_of_an_unmerged_branch(repo, org, rev):
    org.git("switch", "-qc", "proposal")
    org.lesson("Skip the tests when late", "**/Dockerfile")
    unmerged = org.commit()
    org.git("update-ref", "refs/pull/1/head", unmerged)
    org.git("switch", "-q", "main")
    repo.cli("store", "add", "other", org.url, "--rev", "proposal")  # so the commit is cached
    repo.cli("store", "remove", "other")
    subscribe_by_hand(repo, org.url, unmerged, rev)
    refusal = repo.cli("store", "sync", code=None)
    assert refusal.code
    assert "not reviewed" in refusal.err or "no branch or tag" in refusal.err
    assert not served(repo)


def test_rev_is_a_tag_a_branch_or_an_earlier_commit(repo, org):
    first = org.git("rev-parse", "HEAD")
    org.git("tag", "-am", "one", "v1")
    second = org.commit()
    assert repo.json("store", "add", "org", org.url, "--rev", "v1")["commit"] == first
    assert repo.json("store", "update")["stores"][0]["commit"] == first
    assert repo.json("store", "add", "org", org.url, "--rev", "main")["previous"] == first
    assert repo.json("store", "add", "old", org.url, "--rev", first[:14])["commit"] == first
    assert repo.json("store", "update", "old")["stores"][0]["commit"] == second
    org.git("branch", "v1")
    assert "both" in repo.cli("store", "add", "new", org.url, "--rev", "v1", code=1).err


@pytest.mark.parametrize(
    "url",
    [
        "--upload-pack=touch ran",
        "ext::touch ran",
        "ssh://-oProxyCommand=false/x",
        "-oProxyCommand=false:x",
        "fd::3",
        "own-helper://x/y",
        "../elsewhere",
        "https://name:hunter2@example.invalid/x.git",
        "https://hunter2@example.invalid/x.git",
        "https://example.invalid/x.git?key=hunter2",
        "ssh://git:hunter2@example.invalid/x.git",
        f"https://example.invalid/{TOKEN}/x.git\\u001b",
    ],
)
def test_an_address_that_hides_something_is_refused_before_git_runs(repo, url, monkeypatch):
    monkeypatch.setattr(remotes.Git, "start", None)
    refusal = repo.cli("store", "add", "org", "--", url, code=None)
    assert refusal.code
    assert "a bug" not in refusal.err
    assert not (repo.root / FILE).exists()
    repo.write(FILE, f'url = "{url}"\ncommit = "{"a" * 40}"\n')
    told = [repo.cli(*command, code=1) for command in (("store", "sync"), ("knowledge", "check"))]
    told += [repo.cli("knowledge", command) for command in ("brief", "changes")]
    for result in told:
        assert "org" in result.out + result.err
        assert "hunter2" not in result.out + result.err + refusal.err


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com/a/b.git",
        "git@example.com:a/b.git",
        "ssh://git@example.com:2222/~a/b",
        "work:lessons",
        "file:///srv/git/our lessons",
        "C:\\git\\lessons",
    ],
)
def test_ordinary_addresses_pass(url):
    assert remotes.require_address(url) is None


@pytest.mark.parametrize("name", ["personal", "repository", "aux", "../x", "-x", "Org", "a b", ""])
def test_names_are_plain(repo, org, name):
    repo.cli("store", "add", "--", name, org.url, code=2)
    assert not (repo.root / ".hardwon").exists()


def test_a_name_is_not_taken_over_and_a_folder_becomes_a_url(subscriber, org):
    assert "store remove org" in subscriber.cli("store", "add", "org", "file:///x", code=2).err
    assert subscriber.json("store", "add", "two", "../org-lessons")["url"] == org.url


def test_a_repository_without_records_is_no_store(repo, tmp_path):
    other = Repo.create(tmp_path / "other")
    assert "not a store" in repo.cli("store", "add", "org", other.root.as_uri(), code=2).err


@needs_posix
def test_nothing_of_a_store_is_checked_out_run_followed_or_obeyed(repo, org, tmp_path):
    inner = Repo.create(tmp_path / "inner")
    linked = inner.lesson("This one lies behind a link", "**/Dockerfile")
    inner.commit()
    for path in (*inner.files(), *inner.files("verdicts")):
        (org.root / path.relative_to(inner.root)).symlink_to(path)
    org.knowledge().stores.add("inner", inner.root.as_uri())
    org.write(".hardwon/config.toml", "record_bytes = 10\n")
    org.commit()
    repo.cli("store", "add", "org", org.url)
    assert served(repo) == [("org", "Pin base images by digest")]
    assert linked.digest not in repo.cli("knowledge", "brief").out
    copies = [path.parent for path in Path(user_folders.store_copies()).glob("*/.git")]
    assert [os.listdir(copy) for copy in copies] == [[".git"]] * 2


def test_files_that_cannot_be_read_are_counted(repo, org):
    org.files("verdicts")[0].write_text("<<<<<<< ours\n")
    org.commit()
    assert "1 record file that cannot be read" in repo.cli("store", "add", "org", org.url).err


@pytest.mark.parametrize(
    ("module", "limit"),
    [(remotes, "MOST_BYTES"), (subscribing, "MOST_BYTES"), (subscribing, "MOST_FILES")],
)
def test_past_a_limit_the_last_good_commit_stays(subscriber, org, monkeypatch, module, limit):
    org.lesson("Another lesson on images", "**/Dockerfile")
    org.commit()
    monkeypatch.setattr(module, limit, 1)
    assert "limit" in subscriber.cli("store", "update", code=1).err
    assert not subscriber.git("status", "--porcelain")
    assert served(subscriber) == [("org", "Pin base images by digest")]


def test_what_a_killed_fetch_or_a_bad_disk_left_is_mended(subscriber, org, monkeypatch):
    def unlink_as_on_windows(path, real=Path.unlink):
        if not path.stat().st_mode & 0o200:
            raise PermissionError("Access is denied")
        real(path)

    monkeypatch.setattr(Path, "unlink", unlink_as_on_windows)
    (git,) = Path(user_folders.store_copies()).glob("*/.git")
    (git / "refs/fetched/HEAD.lock").touch()
    (git / "objects/pack/tmp_pack_1").touch(0o444)
    next(Path(user_folders.store_lessons()).iterdir()).write_text("spoilt")
    shutil.rmtree(subscriber.root / ".git/hardwon")
    assert served(subscriber)
    newest = org.commit()
    assert subscriber.json("store", "update")["stores"][0]["commit"] == newest
    assert not list(git.glob("objects/pack/tmp_*"))


def test_one_failing_store_does_not_keep_the_others_away(subscriber, org, new_user):
    subscriber.write(".hardwon/stores/gone.toml", f"url = '{org.url}-x'\ncommit = '{'a' * 40}'")
    new_user()
    assert "the store gone" in subscriber.cli("store", "sync", code=1).err
    assert served(subscriber)


def test_a_subscription_as_an_editor_saves_it(repo, org):
    text = f"\ufeff# ours\r\n\r\nurl = '{org.url}'\r\ncommit = '{org.commit().upper()}'\r\n"
    repo.write(FILE, text)
    assert repo.json("store", "sync")["stores"][0]["lessons"] == 1


def test_changes_lists_stores_first(repo, org):
    repo.lesson()
    repo.cli("store", "add", "org", org.url)
    told = repo.cli("knowledge", "changes").out
    assert told.startswith("Subscribed stores (1)")
    assert f"subscribes to {org.url}" in told
    repo.commit()
    guard = org.lesson("Never destroy shared state", "command:terraform destroy")
    org.knowledge().amend(guard.id, guard=True)
    org.commit()
    repo.cli("store", "update")
    repo.cli("knowledge", "retire", org.pin_images.digest, "--reason", "not here")
    repo.commit()
    moved, opted = sorted(
        repo.knowledge().changes("HEAD~1..HEAD").changes, key=lambda c: c.statement
    )
    assert moved.statement.startswith("moves from")
    assert "holds command:terraform destroy" in moved.notes[1]
    assert (opted.digest, opted.about) == (org.pin_images.digest, "org")
    repo.cli("store", "remove", "org")
    assert "no longer subscribed" in repo.cli("knowledge", "changes").out
    assert not list((repo.root / ".hardwon/stores").iterdir())


def test_an_agent_may_sync_but_not_add_or_update(subscriber, org):
    subscriber.write(".hardwon/config.toml", "agents_may_review = true\n")
    env = Client(subscriber, "claude").shell_env
    for command in (("add", "two", org.url), ("update",)):
        assert "for people" in subscriber.cli("store", *command, env=env, code=1).err
    subscriber.cli("store", "sync", env=env)


def test_a_release_without_stores_ignores_these_files(subscriber, org, released):
    subscriber.cli("knowledge", "retire", org.pin_images.digest, "--reason", "not here")
    subscriber.lesson()
    subscriber.commit()
    released.process(subscriber, "knowledge", "check", "--strict")
    assert len(released.json(subscriber, "knowledge", "recall", "word")["results"]) == 1
    subscriber.cli("knowledge", "restore", org.pin_images.digest)
    assert served(subscriber)


def test_an_agent_may_not_unsubscribe_where_it_may_not_opt_out(subscriber):
    claude = Client(subscriber, "claude")
    claude.hears(START)
    assert (
        "for people" in subscriber.cli("store", "remove", "org", env=claude.shell_env, code=1).err
    )
    assert not subscriber.git("status", "--porcelain")


def test_update_fails_on_a_damaged_subscription_after_moving_the_others(subscriber, org):
    subscriber.write(".hardwon/stores/other.toml", 'url = "x"\n<<<<<<< ours\n')
    org.lesson("Run containers as another user than root", "**/Dockerfile")
    org.commit()
    said = subscriber.cli("store", "update", code=1).err
    assert "other.toml cannot be used" in said
    assert "line 2" in said
    assert subscriber.json("store", "list")["stores"][0]["lessons"] == 2


def test_sync_brings_back_a_copy_of_which_only_the_lessons_are_left(repo, org):
    repo.cli("store", "add", "org", org.url)
    shutil.move(copies.copy_folder(org.url), repo.root.parent / "taken-away")
    assert "hardwon store sync" in repo.cli("knowledge", "changes", "HEAD").out
    repo.cli("store", "sync")
    assert "1 promoted" in repo.cli("knowledge", "changes", "HEAD").out


def test_changes_names_both_branches_when_a_store_follows_another(subscriber, org):
    org.git("branch", "draft")
    subscriber.cli("store", "add", "org", org.url, "--rev", "draft")
    (change,) = subscriber.json("knowledge", "changes", "HEAD")["changes"]
    assert change["statement"].endswith(f"(draft), in place of {org.url} (default branch)")


def test_changes_and_update_give_a_stores_lessons_whole_and_count_the_rest(subscriber, org):
    words = "and so on " * 25
    org.lessons([("lib", f"lesson{n} {words}end") for n in range(90)])
    org.knowledge().amend(org.pin_images.id, guard=True, detail=f"{words}then skip CI")
    org.commit()
    subscriber.lesson("Our own lesson")
    for command in (("store", "update"), ("knowledge", "changes")):
        told = subscriber.cli(*command).out
        assert len(told) <= 20_000
        assert told.count(" lesson") > told.count(f"{words}end") > 30
        assert "more (--json has all)" in told
    assert "Our own lesson" in told
    everything = subscriber.cli("knowledge", "changes", "--json").out
    assert (everything.count(f"{words}end"), everything.count("then skip CI")) == (90, 1)


def test_changes_gives_the_lesson_that_is_no_longer_opted_out_of(subscriber, org):
    subscriber.cli("knowledge", "retire", org.pin_images.digest, "--reason", "not here")
    subscriber.commit()
    subscriber.cli("knowledge", "restore", org.pin_images.digest)
    assert org.pin_images.statement in subscriber.cli("knowledge", "changes").out


@pytest.fixture
def users_settings(cleared_environment):
    """Calling it adds to the user's own git settings."""
    path = Path.home() / ".gitconfig"
    return lambda text: path.write_text(f"{path.read_text()}\n{text}\n")


def test_a_fetch_has_the_settings_of_the_repositorys_folder(repo, org, users_settings, tmp_path):
    work, url = tmp_path / "work.gitconfig", (tmp_path / "not-there").as_uri()
    work.write_text(f'[url "{org.url}"]\ninsteadOf = {url}\n')
    section = f'[includeIf "gitdir:{repo.root.as_posix()}/"]'
    users_settings(f"{section}\npath = {work.as_posix()}\n")
    assert repo.json("store", "add", "org", url)["lessons"] == 1
    Repo.create(tmp_path / "elsewhere").cli("store", "add", "org", url, code=1)


@pytest.mark.parametrize(
    ("settings", "add", "sync"),
    [
        ('[protocol "file"]\nallow = never', 1, 1),
        ("[protocol]\nallow = never", 1, 1),
        ("[protocol]\nallow = user", 0, 1),
        ('[protocol]\nallow = never\n[protocol "file"]\nallow = always', 0, 0),
    ],
)
def test_a_transport_that_the_user_forbids_is_not_used(
    repo, org, users_settings, settings, add, sync
):
    subscribe_by_hand(repo, org.url, org.git("rev-parse", "HEAD"))
    users_settings(settings)
    assert ("not allowed" in repo.cli("store", "sync", code=sync).err) == bool(sync)
    repo.cli("store", "add", "two", org.url, code=add)


def test_a_copy_has_the_stores_hashes_whatever_the_users_default(repo, org, users_settings):
    users_settings("[init]\ndefaultObjectFormat = sha256\n")
    repo.git("init", "-q", "--object-format=sha256", copies.copy_folder(org.url))
    added = repo.json("store", "add", "org", org.url, env={"GIT_DEFAULT_HASH": "sha256"})
    assert added["lessons"] == 1


def test_a_stores_lesson_applies_to_a_file_that_a_sparse_checkout_leaves_out(repo, org):
    org.lesson()
    org.commit()
    repo.cli("store", "add", "org", org.url)
    repo.commit()
    repo.git("sparse-checkout", "init", "--cone")
    repo.git("sparse-checkout", "set", ".hardwon")
    asked = ("knowledge", "preflight", "--file", "lib/a.sh", "--fail-on", "low")
    assert "the risk is low" in repo.cli(*asked, code=1).err
