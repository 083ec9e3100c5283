import json
import shutil

import pytest

from hardwon.deriver import Knowledge
from hardwon.deriver.store import access, anchors
from hardwon.deriver.workspace import Workspace
from payloads import BEFORE, END, PROMPT, START, Client
from support import Repo


def resubscribe(repo, org):
    org.commit()
    repo.cli("store", "update")
    repo.commit()


def found(repo, *arguments):
    return repo.json("knowledge", "recall", *arguments)["results"]


def test_from_two_repositories_to_a_third_and_away_again(repo, org, tmp_path):
    words = "Give every curl in CI a retry, since the proxy drops one call in ten"
    teams = [Repo.create(tmp_path / "teams" / name) for name in ("billing", "search")]
    for team in teams:
        team.observe(words, "command:curl")
    (group,) = repo.json("knowledge", "candidates", "--across", tmp_path / "teams")["groups"]
    assert (group["about"], group["repositories"]) == ("command:curl", ["billing", "search"])

    digest = group["candidates"][0]["digest"]
    teams[0].cli("knowledge", "promote", digest, "--reason", "seen by two teams")
    teams[0].cli("knowledge", "share", digest, "--to", org.root)
    org.commit()
    repo.cli("store", "add", "org", org.url)
    assert not Client(repo, "claude", "before").uses("shell", "curl -s example.com")
    org.cli("knowledge", "promote", digest, "--reason", "true everywhere")
    resubscribe(repo, org)
    assert f"[org] command:curl: {words}" in Client(repo, "claude", "1").uses("shell", "curl x")

    org.cli("knowledge", "retire", digest, "--reason", "the proxy is gone")
    org.commit()
    assert words in Client(repo, "claude", "2").uses("shell", "curl x")
    repo.cli("store", "update")
    assert not Client(repo, "claude", "3").uses("shell", "curl x")


def test_they_are_ranked_with_the_local_ones_and_a_local_twin_wins(subscriber):
    subscriber.write("Dockerfile", "")
    subscriber.lesson("Our images are built on Alpine", "Dockerfile")
    results = found(subscriber, "--file", "Dockerfile")
    assert [result["store"] for result in results] == ["repository", "org"]
    assert len(found(subscriber, "--file", "Dockerfile", "--limit", "1")) == 1
    subscriber.lesson("Pin base images by digest", "**/Dockerfile")
    assert [result["store"] for result in found(subscriber, "digest")] == ["repository"]


def test_a_plain_path_applies_only_where_the_file_exists(subscriber, org):
    org.lesson("Quote every expansion in this script", "lib/a.sh")
    org.lesson("Quote every expansion in the Makefile", "Makefile")
    resubscribe(subscriber, org)
    subscriber.write("lib/a.sh", "other content\n")
    (result,) = found(subscriber, "quote expansion")
    assert (result["about"], result["flags"]) == ("lib/a.sh", [])
    assert not found(subscriber, "--file", "Makefile")
    subscriber.write("Makefile", "")
    assert found(subscriber, "--file", "Makefile")


def test_its_guards_hold_even_before_the_index_is_built(subscriber, org, monkeypatch):
    org.knowledge().amend(org.pin_images.id, guard=True)
    org.lessons((f"topic:t{n}", f"Filler number {n}") for n in range(3))
    resubscribe(subscriber, org)
    for session in ("warm", "cold"):
        claude = Client(subscriber, "claude", session)
        call = claude.call("edit", "Dockerfile")
        denial = claude.send(BEFORE, **call)["hookSpecificOutput"]
        assert denial["permissionDecision"] == "deny"
        assert "[org]" in denial["permissionDecisionReason"]
        assert not claude.is_held("edit", "Dockerfile")
        access.discard(str(subscriber.root / ".git/hardwon"))
        monkeypatch.setattr(access, "QUICK_FILES", 1)


def test_its_guard_stands_while_its_statement_is_contested(subscriber, org):
    org.knowledge().amend(org.pin_images.id, guard=True)
    org.commit()
    org.git("branch", "side")
    for branch in ("side", "main"):
        org.git("checkout", "-q", branch)
        org.knowledge().amend(org.pin_images.id, statement=f"Pin images as {branch} does")
        org.commit()
    org.git("merge", "-q", "--no-edit", "side")
    subscriber.cli("store", "update")
    assert "disagree on its statement" in Client(subscriber, "claude").denial("edit", "Dockerfile")
    assert not found(subscriber, "--file", "Dockerfile")


def test_its_checks_never_run_here(subscriber, org):
    org.knowledge().amend(org.pin_images.id, verified_by="touch ran")
    resubscribe(subscriber, org)
    subscriber.cli("knowledge", "verify", "--run")
    for command in (("verify", "--run"), ("gate", "--break", "true")):
        assert subscriber.cli("knowledge", *command, org.pin_images.digest, code=None).code
    assert not list(subscriber.root.parent.rglob("ran"))


def test_retiring_opts_out_and_restoring_opts_in(subscriber, org):
    digest = org.pin_images.digest
    subscriber.cli("knowledge", "retire", digest[:8], "--reason", "no containers here")
    marker = f".hardwon/stores/org.off/{digest}"
    assert subscriber.git("status", "--porcelain", "-uall") == f"?? {marker}"
    assert (subscriber.root / marker).read_bytes() == b""
    assert not found(subscriber, "images")
    assert subscriber.json("knowledge", "show", digest)["status"] == "retired"
    assert subscriber.json("store", "list")["stores"][0]["opted_out"] == 1
    subscriber.cli("knowledge", "restore", digest[:8])
    assert not subscriber.git("status", "--porcelain")
    assert found(subscriber, "images")


def test_they_leave_no_trace_in_this_repository(subscriber, org):
    mine = subscriber.lesson("This laptop has the BSD sed", "command:sed")
    subscriber.cli("knowledge", "share", mine.id, "--to", "personal")
    subscriber.git("clean", "-qfd")
    claude = Client(subscriber, "claude")
    heard = claude.hears(START) + claude.hears(PROMPT, prompt="pin the base images by digest")
    heard += claude.uses("read", "Dockerfile") + claude.uses("shell", "sed -i x y")
    assert heard.count("[org]") == 1
    assert "[personal]" in heard
    subscriber.observe("The image is slow to build", "**/Dockerfile")
    claude.send(END)
    for digest in (org.pin_images.digest, mine.digest):
        assert subscriber.json("knowledge", "show", digest)["store"] != "repository"
        for verb in (("amend", "--guard"), ("feedback", "helpful"), ("elevate",), ("archive",)):
            refusal = subscriber.cli("knowledge", verb[0], digest, *verb[1:], code=1)
            assert "is a lesson of the store" in refusal.err
    subscriber.cli("knowledge", "curate", code=None)
    listings = [("list", "--status", "all"), ("candidates",), ("export", "jsonl")]
    written = "".join(subscriber.cli("knowledge", *each).out for each in listings)
    written += subscriber.cli("knowledge", "export", "markdown").out
    subscriber.git("add", "-A")
    written += subscriber.git("diff", "--cached")
    for trace in (org.pin_images.digest[:8], mine.digest[:8], "Pin base", "BSD"):
        assert trace not in written


def test_purge_names_the_personal_and_the_cached_copies(subscriber, org, tmp_path):
    org.cli("knowledge", "share", org.pin_images.id, "--to", "personal")
    shutil.rmtree(subscriber.root / ".git/hardwon")
    assert (
        "only there"
        in subscriber.cli("knowledge", "purge", org.pin_images.digest, "--yes", code=1).err
    )
    remaining = org.json("knowledge", "purge", org.pin_images.id, "--yes", code=1)["remaining"]
    places = "\n".join(remaining).replace("\\", "/")
    for part in ("personal/.hardwon/candidates/", "personal/.hardwon/verdicts/", "/lessons/"):
        assert part in places
    assert places.count("/stores/") == 2


def test_a_large_store_leaves_the_local_lessons_in_the_brief(subscriber, org):
    subscriber.lesson("Releases are cut on Tuesdays", "topic:release")
    org.lessons((".", f"House rule number {n}") for n in range(21))
    resubscribe(subscriber, org)
    brief = subscriber.cli("knowledge", "brief").out
    assert "Tuesdays" in brief
    assert "House rule" not in brief


def test_a_pin_and_a_guard_count_once_where_the_claim_is_local_too(subscriber, org):
    org.knowledge().amend(org.pin_images.id, guard=True, pinned=True)
    resubscribe(subscriber, org)
    twin = subscriber.lesson("Pin base images by digest", "**/Dockerfile")
    for session, flags in {"plain": {}, "flagged": {"guard": True, "pinned": True}}.items():
        if flags:
            subscriber.knowledge().amend(twin.id, **flags)
        brief = subscriber.json("knowledge", "brief")
        assert [lesson["store"] for lesson in brief["lessons"]] == ["repository"]
        assert "more pinned" not in brief["text"]
        claude = Client(subscriber, "claude", session)
        denial = json.dumps(claude.send(BEFORE, **claude.call("edit", "Dockerfile")))
        assert denial.count("Pin base images") == 1


@pytest.mark.parametrize("flag", ["guard", "pinned"])
@pytest.mark.parametrize("flagged_in", ["org", "personal"])
def test_a_claim_in_two_stores_is_served_from_the_one_that_guards_or_pins_it(
    subscriber, org, flag, flagged_in
):
    digest = org.pin_images.digest
    org.cli("knowledge", "share", digest, "--to", "personal")
    store = org.knowledge() if flagged_in == "org" else Knowledge.personal()
    store.amend(digest, **{flag: True})
    org.lesson("Something else, so that there is a change to fetch", "topic:other")
    resubscribe(subscriber, org)
    (result,) = found(subscriber, "--file", "Dockerfile")
    assert (result["store"], result[flag]) == (flagged_in, True)


def test_recording_here_is_advised_by_this_repository_alone(subscriber, org):
    words = "The staging proxy drops long uploads"
    org.lesson("The walrus editor mangles tabs", "topic:editors", key="their-key")
    org.lessons((f"topic:t{n}", words) for n in range(13))
    resubscribe(subscriber, org)
    assert not subscriber.knowledge().suggest_key("walrus editor mangles tabs")
    ours = subscriber.lesson(f"{words} on Mondays", "topic:proxy")
    assert ours.digest[:8] in str(subscriber.observe(words, "topic:uploads").similar)


def test_a_path_that_only_the_store_has_is_not_taken_for_a_rename(subscriber, org):
    org.lesson("Quote every expansion in the Makefile", "Makefile")
    resubscribe(subscriber, org)
    workspace = Workspace(str(subscriber.root))
    assert access.ask(workspace, lambda db: anchors.patterns(db, 10)) == []


def test_retiring_says_which_store_still_serves_the_claim(subscriber):
    digest = subscriber.lesson("Pin base images by digest", "**/Dockerfile").digest
    subscriber.cli("knowledge", "share", digest, "--to", "personal")
    retire = ("knowledge", "retire", digest, "--reason", "no containers here")
    assert "still served from the store org" in subscriber.cli(*retire).err
    said = subscriber.cli(*retire).err
    assert "store org" not in said
    assert f"hardwon --personal knowledge retire {digest[:8]}" in said
    assert not subscriber.cli("--personal", *retire).err
    assert not found(subscriber, "images")


def test_show_names_no_file_that_is_elsewhere(subscriber, org):
    assert ".hardwon/" not in subscriber.cli("knowledge", "show", org.pin_images.digest).out
