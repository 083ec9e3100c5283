"""Standing and confidence."""

import pytest

from payloads import END, START, Client
from support import observe_arguments


def now(repo, lesson):
    return repo.knowledge().show(lesson.id)[0]


@pytest.mark.parametrize(
    ("evidence", "standing", "confidence", "rung"),
    [
        (["file:lib/a.sh", "issue:7"], "claim", 0.5, "asserted"),
        (["test:gone.py", "test:gone.py::it PASS", "commit:0123abc"], "claim", 0.5, "asserted"),
        (["test:lib/gone.sh: keeps order PASS"], "claim", 0.5, "asserted"),
        (["doc:one", "doc:another"], "evidence", 0.7, "observed"),
        (["doc:one", "test:gone.py"], "evidence", 0.7, "observed"),
        (["doc:one", "commit:HEAD"], "confirmed", 1.0, "observed"),
    ],
)
def test_standing_counts_the_types_of_receipt_that_resolve(
    repo, evidence, standing, confidence, rung
):
    born = repo.lesson("born with it", evidence=evidence)
    shift = repo.knowledge().evidence(repo.lesson().id, *evidence)
    for record in (born, shift.record):
        assert (record.standing, record.confidence, record.rung) == (standing, confidence, rung)
    assert (shift.before, shift.after) == (0.5, confidence)
    assert not repo.knowledge().evidence(shift.id, *evidence).recorded


def test_a_claim_weighs_a_fifth_of_a_confirmed_lesson_and_ranks_below_it(repo):
    claim = repo.lesson("one thing")
    confirmed = repo.lesson("another thing", evidence=["doc:x", "commit:HEAD"])
    assert claim.weight == pytest.approx(confirmed.weight / 5)
    matches = repo.knowledge().preflight(files=["lib/a.sh"]).matches
    assert [(match.id, match.score) for match in matches] == [(confirmed.id, 1.0), (claim.id, 0.1)]
    assert repo.knowledge().recall("thing").results[0].id == confirmed.id


def test_independent_sightings_lift_confidence_and_a_burst_counts_once(repo, set_clock):
    lesson = repo.lesson()
    seen = []
    for time in ("11:17:11", "11:17:30", "12:00:00", "13:00:00", "14:00:00", "15:00:00"):
        set_clock(f"2026-12-25T{time}Z")
        repo.observe()
        seen.append(now(repo, lesson).confidence)
    assert seen == [0.5, 0.5, 0.7, 0.8, 0.8, 0.9]


def test_severity_and_feedback_move_it_and_show_explains(repo, set_clock):
    lesson = repo.lesson(severity="info", evidence=["doc:x"])
    assert "0.65 → 0.70" in repo.cli("knowledge", "feedback", lesson.id, "helpful").out
    assert "already counted" in repo.cli("knowledge", "feedback", lesson.id, "helpful").out
    with repo.knowledge().session(origin="person"):
        assert [repo.knowledge().feedback(lesson.id, "wrong").after for _ in range(2)] == [0.6, 0.6]
    text = repo.cli("knowledge", "show", lesson.id).out
    assert all(
        step in text for step in ("0.70 evidence: doc", "0.65 for severity info", "0.60 for")
    )
    for day in range(1, 8):
        set_clock(f"2027-01-0{day}")
        last = repo.knowledge().feedback(lesson.id, "wrong")
    assert last.after == 0.05


def test_an_echo_raises_nothing_and_counts_as_recurred(repo, set_clock):
    lesson = repo.lesson()
    for hour in range(12, 17):
        set_clock(f"2026-12-25T{hour}:00:00Z")
        agent = Client(repo, "claude", f"session {hour}")
        agent.uses("read", "lib/a.sh")
        for _ in range(9):
            repo.cli(*observe_arguments(), env=agent.shell_env)
        agent.send(END)
    hookless = Client(repo, "gemini").shell_env
    set_clock("2026-12-25T18:00:00Z")
    repo.cli("knowledge", "recall", "wrong", env=hookless)
    repo.cli(*observe_arguments(), env=hookless)
    [after] = repo.knowledge().records()
    assert (after.id, after.confidence, after.recurred) == (lesson.id, 0.5, 6)
    assert repo.waiting() == []


def test_an_agent_cannot_lift_its_own_lesson_past_the_ceiling(repo, set_clock):
    for hour in range(10, 16):
        set_clock(f"2026-12-25T{hour}:00:00Z")
        agent = Client(repo, "claude", f"session {hour}")
        agent.send(START)
        ref = repo.json(*observe_arguments(), "--severity", "error", env=agent.shell_env)["digest"]
        agent.send(END)
        agent.send(START)
        repo.cli("knowledge", "feedback", ref, "helpful", env=agent.shell_env)
    words = repo.json("knowledge", "evidence", ref, "user:yes", "review:ok", env=agent.shell_env)
    assert words["record"]["standing"] == "claim"
    [lesson] = repo.knowledge().promote(ref, reason="wanted").records
    assert (lesson.standing, lesson.confidence) == ("confirmed", 0.7)
    typed = ("knowledge", "evidence", ref, "test:lib/a.sh", "commit:HEAD")
    assert repo.json(*typed, env=agent.shell_env)["after"] == 0.7
    assert repo.json(*typed)["after"] == 1.0


def test_an_import_seeds_confidence_but_not_standing(repo, tmp_path):
    source = tmp_path / "lessons.md"
    source.write_text("- Never migrate on a Friday afternoon\n")
    repo.knowledge().import_notes("markdown", source)
    [record] = repo.waiting()
    assert (record.standing, record.confidence) == ("claim", 0.55)


def test_an_agents_own_check_and_receipts_neither_lift_the_ceiling_nor_clear_a_flag(repo):
    env = Client(repo, "gemini").shell_env
    observed = observe_arguments("a.sh prints `goodbye` too soon")
    ref = repo.json(*observed, "--evidence", "doc:x", env=env)["digest"]
    for command in (
        ("promote", ref, "--reason", "mine"),
        ("amend", ref, "--verified-by", "exit 0"),
        ("verify", "--run"),
    ):
        repo.cli("knowledge", *command, env=env)
    repo.write("lib/a.sh", "edited")
    repo.knowledge().recheck()
    record = repo.json("knowledge", "evidence", ref, "doc:y", env=env)["record"]
    assert (record["rung"], record["confidence"], record["flags"]) == (
        "reproduced",
        0.7,
        ["changed"],
    )


@pytest.mark.parametrize(
    ("receipt", "standing"),
    [
        ("test:make check: 'keeps order' PASS", "evidence"),
        ("test:pytest ../tests/a.py -q: 3 passed", "evidence"),
        ("test:TestSort/empty ok", "evidence"),
        ("test:lib/a.sh::greets PASS", "evidence"),
        ("test:make check FAIL", "claim"),
        ("test:make check did not pass", "claim"),
        ("test:PASS", "claim"),
        ("test:out/mine.sh", "claim"),
        ("test:out/mine.sh PASS", "claim"),
        ("test:out/mine.sh > keeps order PASS", "claim"),
        ("doc:out/mine.sh", "claim"),
        ("test:out/shared.sh", "evidence"),
    ],
)
def test_a_receipt_is_a_named_result_or_a_file_that_teammates_have(repo, receipt, standing):
    repo.write(".gitignore", "out/\n")
    repo.write("out/mine.sh", "")
    repo.git("add", "-f", repo.write("out/shared.sh", ""))
    born = repo.lesson("born with it", evidence=[receipt])
    given = repo.knowledge("docs").evidence(repo.lesson().id, receipt).record
    for record in (born, given):
        assert (record.standing, record.evidence) == (standing, (receipt,))
