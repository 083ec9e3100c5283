"""The terminal review, as a real process on a real pseudo-terminal."""

import contextlib
import os
import select
import subprocess
import sys
import time

import pytest

from support import HARDWON, TOKEN, jsonl

termios = pytest.importorskip("termios", reason="needs a pseudo-terminal")

WORDY = "The installer deletes the cache folder whenever the network drops"
PATIENCE = 60
# Ctrl-C is a signal only to a process whose controlling terminal this is.
TAKE_TERMINAL = (
    "import fcntl, os, signal, sys, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0); "
    "signal.signal(signal.SIGINT, signal.SIG_DFL); os.execv(sys.argv[1], sys.argv[1:])"
)


class Terminal:
    def __init__(self, repo, arguments):
        self.master, slave = os.openpty()
        self.unread = ""
        self.process = subprocess.Popen(
            [sys.executable, "-c", TAKE_TERMINAL, *HARDWON, "knowledge", *arguments],
            cwd=repo.root,
            env=os.environ | {"TERM": "dumb", "COLUMNS": "200"},
            stdin=slave,
            stdout=slave,
            stderr=slave,
            start_new_session=True,
        )
        os.close(slave)

    def until(self, text):
        """What was shown since the last call, up to and including `text`."""
        self._wait(lambda: text in self.unread)
        before, _, self.unread = self.unread.partition(text)
        return before + text

    def press(self, key, then):
        # A key is dropped unless it is being waited for, so that none decides an unseen card.
        self._wait(lambda: not termios.tcgetattr(self.master)[3] & termios.ISIG)
        return self.type(key, then)

    def type(self, text, then):
        os.write(self.master, text.encode())
        return self.until(then)

    def card(self, key=None):
        """Through to the end of the next card."""
        return self.press(key, "q quit") if key else self.until("q quit")

    def opens_with_topics(self):
        self._wait(lambda: "\n" in self.unread.lstrip())
        is_overview = "topic" in self.unread.strip().splitlines()[0]
        return is_overview and self.until("q quit")

    def exit_code(self):
        return self.process.wait(PATIENCE)

    def _wait(self, is_ready):
        deadline = time.monotonic() + PATIENCE
        while not is_ready():
            assert time.monotonic() < deadline, self.unread
            if select.select([self.master], [], [], 0.005)[0]:
                data = b""
                with contextlib.suppress(OSError):
                    data = os.read(self.master, 65536)
                assert data, f"it ended with: {self.unread}"
                self.unread += data.decode(errors="replace").replace("\r", "")


@pytest.fixture
def start(repo):
    started = []

    def run(*arguments, cards=True):
        """With `cards`, a review goes from its overview to all the cards."""
        started.append(Terminal(repo, arguments or ["review"]))
        if cards and started[-1].opens_with_topics():
            started[-1].press("a", "\n")
        return started[-1]

    yield run
    for terminal in started:
        terminal.process.kill()
        terminal.process.wait()
        os.close(terminal.master)


def queue(repo, *subjects):
    """A candidate for each subject, which is shown in this order if they are sorted."""
    return [repo.observe(f"claim {number}", about) for number, about in enumerate(subjects)]


def lesson(repo, *arguments):
    capture = repo.observe(*arguments)
    repo.knowledge().promote(capture.id, reason="true")
    return capture


def record(repo, capture):
    return repo.knowledge().show(capture.id)[0]


def unseen_by_each_other(repo, one, other):
    repo.commit()
    one()
    repo.git("stash", "-qu")
    other()
    repo.git("stash", "pop")


def test_each_deciding_key_and_its_undo(repo, start):
    claim, _ = queue(repo, "lib/a.sh", "lib/b.sh")
    kept = lesson(repo, "about the same file")
    terminal = start()
    assert "about the same file" in terminal.card()
    outcomes = {"p": "lesson", "r": "rejected", "x": "rejected", "m": "merged", "1": "merged"}
    for key, status in (outcomes | {"s": "candidate", " ": "candidate"}).items():
        if status == "merged":
            assert "about the same file" in terminal.press(key, "y yes")
        assert "2 of 2" in terminal.card("y" if status == "merged" else key)
        assert record(repo, claim).status == status
        assert record(repo, claim).counts_toward == (kept.id if status == "merged" else None)
        assert "1 of 2" in terminal.card("u")
        assert record(repo, claim).status == "candidate"
    terminal.card("x")
    terminal.press("q", "1 rejected; commit .hardwon")
    assert terminal.exit_code() == 0
    assert record(repo, repo.observe("claim 0")).flags == ("muted",)


def test_a_lesson_called_wrong_and_its_correction_each_get_a_card(repo, start):
    old = lesson(repo, WORDY)
    repo.knowledge().feedback(old.id, "wrong", reason="it keeps the cache")
    new = repo.observe(f"{WORDY} twice", replaces=old.id)
    terminal = start(cards=False)
    assert "p promote all" not in terminal.card() + terminal.card("s")
    assert "it keeps the cache" in terminal.card("a")
    assert f"- {WORDY}\n" in terminal.card("k")
    assert record(repo, old).wrong_votes == 0
    terminal.press("p", "That was the last")
    assert (record(repo, old).status, record(repo, new).status) == ("retired", "lesson")
    terminal.card("u")
    assert (record(repo, old).status, record(repo, new).status) == ("lesson", "candidate")


def test_the_keys_that_ask_for_a_line(repo, start):
    edited, rejected, merged, _ = queue(repo, "topic:a", "topic:b", "topic:c", "topic:d")
    terminal = start()
    terminal.card()
    terminal.press("e", "statement: ")
    assert "claim 0, reworded" in terminal.type("\x15claim 0, reworded\n", "q quit")
    assert record(repo, edited).statement == "claim 0, reworded"
    terminal.card("u")
    assert record(repo, edited).statement == "claim 0"
    terminal.card("p")

    terminal.press("w", "why: ")
    terminal.type("\n", "\n")
    terminal.press("w", "why: ")
    terminal.type(f"{TOKEN}\n", "refused as credential")
    terminal.press("w", "why: ")
    terminal.type("fixed since\n", "q quit")
    assert [step.reason for step in repo.knowledge().show(rejected.id)[1]] == ["fixed since"]

    terminal.press("M", "merge into")
    terminal.type("ffffffff\n", "no record starts with ffffffff")
    terminal.press("M", "merge into")
    assert "claim 0" in terminal.type(f"{edited.digest[:8]}\n", "y yes")
    terminal.press("n", "nothing was changed")
    assert record(repo, merged).status == "candidate"
    terminal.press("M", "merge into")
    terminal.type(f"{edited.digest[:8]}\n", "y yes")
    terminal.press("y", "4 of 4")
    assert record(repo, merged).counts_toward == edited.id


def test_the_keys_for_a_whole_group_and_undoing_the_last_card(repo, start):
    claims = queue(repo, "lib/a.sh", "lib/a.sh", "lib/b.sh", "lib/b.sh")
    terminal = start()
    terminal.card()
    assert "3 of 4" in terminal.card("S")
    terminal.press("R", "That was the last")
    assert [record(repo, c).status for c in claims] == ["candidate"] * 2 + ["rejected"] * 2
    assert "3 of 4" in terminal.card("u")
    assert len(repo.waiting()) == 4
    terminal.press("R", "That was the last")
    terminal.press("\r", "2 skipped, 2 rejected")
    assert terminal.exit_code() == 0


def test_a_card_shows_inert_text_evidence_and_on_request_the_rest(repo, start):
    detail = "\n".join(f"line {number}" for number in range(1, 13))
    repo.observe("it clears \x1b[2J the screen", detail=detail, evidence=["issue:7"])
    terminal = start()
    card = terminal.card()
    assert "line 8\n  +4 lines (d shows all)\n  evidence issue:7" in card
    assert "\x1b" not in card
    terminal.press("d", "line 12")
    terminal.press("?", "every decision is already saved")
    terminal.press("q", "nothing decided")


def test_a_refusal_keeps_the_card_until_it_is_overridden(repo, start):
    lesson(repo, WORDY)
    claim = repo.observe(WORDY.replace("drops", "stalls"))
    terminal = start()
    terminal.card()
    assert "refused as duplicate" in terminal.press("p", "P promotes it anyway")
    assert record(repo, claim).status == "candidate"
    terminal.press("P", "That was the last")
    assert (record(repo, claim).status, record(repo, claim).allowed) == ("lesson", ("duplicate",))


def test_contested_comes_first_and_then_the_most_recurrent(repo, start):
    knowledge = repo.knowledge()
    claim = repo.observe("disputed", "topic:z")
    queue(repo, "lib/a.sh", "lib/b.sh")
    repo.observe("twice", "lib/b.sh")
    repo.observe("twice", "lib/b.sh")
    unseen_by_each_other(
        repo,
        lambda: knowledge.promote(claim.id, reason="saw it"),
        lambda: knowledge.reject(claim.id, reason="could not"),
    )
    terminal = start()
    card = terminal.card()
    sides = {line.split()[2]: line.split()[0] for line in card.splitlines() if "(disputed)" in line}
    assert "contested  about topic:z" in card
    assert "\ntwice\n" in terminal.card(sides["promote"])
    assert record(repo, claim).status == "lesson"
    assert "stands until you choose again" in terminal.card("u")
    terminal.card(sides["reject"])
    assert record(repo, claim).status == "rejected"
    assert "\nclaim 1\n" in terminal.card("s")
    assert "\nclaim 0\n" in terminal.card("s")
    terminal.press("q", "1 settled, 2 skipped")


def test_a_circle_of_merges_can_be_settled(repo, start):
    knowledge = repo.knowledge()
    a, b = queue(repo, "lib/a.sh", "lib/b.sh")
    unseen_by_each_other(
        repo, lambda: knowledge.merge(a.id, into=b.id), lambda: knowledge.merge(b.id, into=a.id)
    )
    terminal = start()
    terminal.card()
    assert "2 of 2" not in terminal.press("p", "That was the last")
    assert sorted(record(repo, claim).status for claim in (a, b)) == ["lesson", "merged"]


def test_a_retired_claim_that_came_back_is_offered(repo, start, set_clock):
    old = lesson(repo)
    repo.knowledge().retire(old.id, reason="fixed")
    set_clock("2026-12-26T00:00:00Z")
    new = repo.observe()
    terminal = start()
    terminal.card()
    terminal.press("r", "That was the last")
    assert (record(repo, old).status, record(repo, new).status) == ("retired", "rejected")


@pytest.mark.parametrize("at_a_prompt", [False, True])
def test_ctrl_c_loses_no_decision(repo, start, at_a_prompt):
    claims = queue(repo, "topic:a", "topic:b", "topic:c")
    terminal = start()
    terminal.card()
    terminal.card("p")
    terminal.card("r")
    if at_a_prompt:
        terminal.press("w", "why: ")
        terminal.type("half", "half")
        # Python's readline holds a signal that comes just before it waits, until the line ends.
        said = terminal.type("\x03\n", "1 promoted, 1 rejected")
    else:
        said = terminal.press("\x03", "1 promoted, 1 rejected")
    assert "Traceback" not in said
    assert terminal.exit_code() == 130
    assert [record(repo, claim).status for claim in claims] == ["lesson", "rejected", "candidate"]


def test_a_filter_that_leaves_nothing(repo, start):
    repo.observe()
    terminal = start("review", "--about", "docs")
    terminal.until("nothing waits for review")
    assert terminal.exit_code() == 0


def test_without_a_terminal_it_names_the_commands_to_use(repo):
    repo.observe()
    result = repo.process("knowledge", "review", stdin="p", code=2)
    assert all(word in result.err for word in ("candidates", "promote", "reject", "merge"))
    assert not repo.files("verdicts")


@pytest.mark.parametrize(("answer", "code", "left"), [("n", 1, 1), ("y", 0, 0)])
def test_purge_asks_first(repo, start, answer, code, left):
    terminal = start("purge", repo.observe().id)
    terminal.until("Purge it?")
    terminal.type(f"{answer}\n", "\n")
    assert (terminal.exit_code(), len(repo.files())) == (code, left)


def test_additions_are_shown_and_settled_with_one_key(repo, start):
    for number in range(2):
        lesson(repo, f"claim {number}", "lib/a.sh")
        repo.observe(f"claim {number}", "lib/a.sh", detail="other advice")
    terminal = start()
    assert "| other advice" in terminal.card()
    terminal.card("a")
    terminal.press("r", "That was the last")
    terminal.press("q", "1 accepted, 1 dropped")
    assert terminal.exit_code() == 0
    assert sorted(each.detail for each in repo.knowledge().records()) == ["", "other advice"]
    assert repo.knowledge().additions() == []


def test_a_proposed_check_is_adopted_as_shown_and_undone(repo, start):
    claim = repo.observe(verified_by="test -f lib/a.sh")
    repo.observe("cron calls it", "lib/b.sh")
    terminal = start()
    assert "test -f lib/a.sh" in terminal.card()
    file = repo.root / record(repo, claim).path
    file.write_text(file.read_text().replace("test -f", "test -s"))
    assert "test -s lib/a.sh" in terminal.card("p")
    assert record(repo, claim).status == "candidate"
    terminal.card("p")
    assert record(repo, claim).verified_by == "test -s lib/a.sh"
    assert "test -s lib/a.sh" in terminal.card("u")
    assert record(repo, claim).verified_by is None


def test_a_topic_is_promoted_skipped_or_entered(repo, start):
    claims = queue(repo, "lib/a.sh", "lib/b.sh", "lib/gone.sh", "topic:ci", "topic:docs")
    terminal = start(cards=False)
    opening = terminal.card()
    assert "5 claims in 3 topics" in opening
    assert "1  lib/     3  1 missing" in opening
    terminal.press("p", "promote 3 claims in lib/?")
    terminal.card("n")
    assert len(repo.waiting()) == 5
    terminal.press("p", "y yes")
    assert "topic 2 of 3" in terminal.card("y")
    assert len(repo.waiting()) == 2
    assert "topic 1 of 3" in terminal.card("u")
    late = repo.observe("recorded during the review")
    terminal.press("p", "promote 3 claims")
    terminal.card("y")
    terminal.card("s")
    assert "1 of 1" in terminal.card("\r")
    assert "topic 3 of 3" in terminal.card("t")
    terminal.press("g", "topic (")
    assert "topic 2 of 3" in terminal.type("ci\n", "q quit")
    terminal.card("\r")
    terminal.press("r", "That was the last")
    assert "topic 3 of 3" in terminal.card("\r")
    terminal.press("q", "1 rejected, 3 promoted")
    statuses = [record(repo, claim).status for claim in (*claims, late)]
    assert statuses == ["lesson"] * 3 + ["rejected", "candidate", "candidate"]


def test_what_the_bar_refuses_of_a_topic_stays_to_be_entered(repo, start):
    lesson(repo, WORDY)
    repo.observe(WORDY.replace("drops", "stalls"))
    queue(repo, "lib/b.sh")
    terminal = start(cards=False)
    terminal.card()
    terminal.press("p", "y yes")
    assert "1 refused as duplicate" in terminal.card("y")
    assert "stalls" in terminal.card("\r")


def test_a_list_is_cut_to_the_terminal_and_whole_in_a_pipe(repo, start):
    statement = "the cache is stale " + "缓存" * 150
    lesson(repo, statement)
    row = start("list", cards=False).until("\n").rstrip()
    assert row.endswith("…")
    assert len(row) + row.count("缓") + row.count("存") in (199, 200)
    assert statement in repo.cli("knowledge", "list").out


def test_tagged_claims_go_under_the_tag_that_most_share(repo, start):
    records = [
        {"type": "convention", "content": word, "files": ["lib/a.sh"], "tags": ["by:ann", word]}
        for word in ("quoting", "globbing")
    ]
    repo.write(".mulch/expertise/shell.jsonl", jsonl(*records))
    repo.knowledge().import_notes("mulch", ".mulch")
    assert "1  shell     2" in start(cards=False).card()
