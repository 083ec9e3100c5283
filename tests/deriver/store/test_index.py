"""The index is only a cache: whatever befalls it or the files, it answers as the fold would."""

import errno
import os
import random
import shutil
import sqlite3
from contextlib import closing, suppress

import pytest

from fuzz.mutations import sampled
from hardwon.deriver import HardwonError
from hardwon.deriver.model.fold import claims, fold
from hardwon.deriver.store import access, lookup, record_files, refold, schema, writing
from hardwon.deriver.store.guards import load as load_guards
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system import files
from support import Repo, needs_posix, observe_arguments

WORKER = """
import sys
from hardwon.deriver import Knowledge
knowledge = Knowledge.open(".")
print("ready", flush=True)
sys.stdin.readline()
for ref in sys.argv[2:]:
    if sys.argv[1] == "reject":
        assert knowledge.reject(ref, reason="not so").records[0].status == "rejected"
    elif sys.argv[1] == "observe":
        knowledge.observe(kind="defect", subject="lib/b.sh", statement=f"like {ref}")
    else:
        assert knowledge.show(ref)[0].id == ref
        assert len(knowledge.records("all")) >= 40
"""


def everything(db):
    digests = [digest for (digest,) in db.execute("SELECT DISTINCT digest FROM steps")]
    return {
        "records": lookup.records(db),
        "histories": {digest: lookup.history(db, digest) for digest in digests},
        "remarks": sorted(db.execute("SELECT * FROM remarks")),
        "damaged": sorted(path for (path,) in db.execute("SELECT path FROM damage")),
    }


def ask_quickly(workspace, question):
    return access.ask_quickly(workspace, question, lambda: "not ready")


def indexed(repo, ask=access.ask):
    return ask(Workspace(repo.root), everything)


def folded(repo):
    """What `everything` should be, worked out with no index."""
    workspace = Workspace(repo.root)
    paths = [path.relative_to(repo.root).as_posix() for path in stored_files(repo)]
    found = {path: record_files.read(workspace, path) for path in paths}
    damaged = [path for path in paths if isinstance(found[path], record_files.Unreadable)]
    stand_ins = [record_files.stand_in_for(workspace, p) for p in damaged if "/verdicts/" in p]
    state = fold([*(found[path] for path in paths if path not in damaged), *stand_ins])
    return {
        "records": sorted(state.records, key=lambda record: record.id),
        "histories": {digest: steps for digest, steps in state.histories.items() if steps},
        "remarks": sorted(state.remarks),
        "damaged": sorted(damaged),
    }


def stored_files(repo):
    return repo.files() + repo.files("verdicts")


def index_file(repo):
    return repo.root / ".git" / "hardwon" / "index.sqlite"


def observe_many(repo, count, word="fault"):
    notes = [
        {"kind": "defect", "subject": "lib/a.sh", "statement": f"{word} {number}"}
        for number in range(count)
    ]
    return [capture.id for capture in repo.knowledge().observe_many(notes)]


def lessons(repo, **options):
    return [record["id"] for record in repo.json("knowledge", "list", **options)["records"]]


def next_tick(repo):
    """File times move in ticks, and a change within the last one's tick need not show."""
    probe = repo.root / ".git" / "tick"
    probe.touch()
    start = probe.stat().st_mtime_ns
    while probe.stat().st_mtime_ns == start:
        probe.touch()


@pytest.fixture
def lesson(repo):
    """The id of a committed lesson, which the index knows."""
    record = repo.observe().id
    repo.knowledge().promote(record, reason="seen twice")
    repo.commit()
    return record


@pytest.fixture
def files_read(monkeypatch):
    paths, read = [], record_files.read
    monkeypatch.setattr(record_files, "read", lambda *both: paths.append(both[1]) or read(*both))
    return paths


def record_something(repo, rng):
    knowledge = repo.knowledge()
    ids = [record.id for record in knowledge.records("all")]
    if len(ids) < 4 or rng.random() < 0.25:
        with knowledge.session() as episode:
            note = {"kind": "defect", "subject": "lib/a.sh", "statement": f"c{rng.randrange(7)}"}
            for key in rng.sample([None, None, None, "one", "two"], rng.randint(1, 2)):
                episode.observe(**note, key=key)
                episode.derive()  # so that a repeat is an addendum
        return
    one, two, three = rng.sample(ids, 3)
    verbs = [
        lambda: knowledge.promote(one, two, reason="so"),
        lambda: knowledge.reject(one, reason="not so", mute=rng.random() < 0.3),
        lambda: knowledge.merge(one, into=two),
        lambda: knowledge.merge(one, two, into=three),
        lambda: knowledge.retire(one, reason="no longer", by=rng.choice([None, two])),
        lambda: knowledge.archive(one),
        lambda: knowledge.restore(one),
        lambda: knowledge.amend(one, subject=rng.choice(["lib/b.sh", "docs/guide.md"])),
    ]
    with suppress(HardwonError):  # such as retiring what is merged
        rng.choice(verbs)()


def disturb(repo, rng, originals):
    """Verdicts written while others are away never saw them, as on another branch."""
    originals |= {path: path.read_bytes() for path in stored_files(repo) if path not in originals}
    path = rng.choice(sorted(originals))
    data = originals[path]
    change = rng.choice(["delete", "delete", "put back", "put back", "edit", "damage"])
    if change == "delete":
        path.unlink(missing_ok=True)
    elif change == "put back":
        for lost in sorted(originals):
            if rng.random() < 0.4:
                lost.write_bytes(originals[lost])
    elif change == "edit":
        path.write_bytes(data.replace(b'"one"', b'"two"').replace(b'"person"', b'"import"'))
    else:
        path.write_bytes(rng.choice([b"", data[:60], b"<<<<<<< HEAD\n" + data, b"\xff" + data]))


@pytest.mark.parametrize("seed", sampled([1, 0, 2, 3], 1))
def test_the_index_equals_the_fold_after_any_changes(repo, set_clock, monkeypatch, seed):
    monkeypatch.setattr(claims, "PARTITION_SIZE", seed + 1)
    rng, originals = random.Random(seed), {}
    for step, second in enumerate(rng.sample(range(3600), 90)):
        set_clock(f"2026-12-25T11:{second // 60:02}:{second % 60:02}Z")
        next_tick(repo)
        if step < 8 or rng.random() < 0.6:
            record_something(repo, rng)
        else:
            for _ in range(rng.randint(1, 3)):
                disturb(repo, rng, originals)
        assert indexed(repo) == folded(repo), f"after step {step}"
    warm = indexed(repo), repo.knowledge().groups()
    access.discard(str(repo.root / ".git/hardwon"))
    assert (indexed(repo), repo.knowledge().groups()) == warm


def test_only_what_changed_is_read_again(repo, files_read):
    observe_many(repo, 20)
    indexed(repo)
    files_read.clear()
    indexed(repo)
    assert files_read == []
    path = repo.files()[0]
    path.write_bytes(path.read_bytes() + b"\n")
    indexed(repo)
    assert files_read == [path.relative_to(repo.root).as_posix()]


def test_a_cold_build_reads_each_file_once_and_folds_a_lot_at_a_time(repo, files_read, monkeypatch):
    repo.knowledge().reject(*observe_many(repo, 20), reason="not so")
    index_file(repo).unlink()
    sizes = []
    monkeypatch.setattr(claims, "PARTITION_SIZE", 8)
    monkeypatch.setattr(refold, "fold", lambda lot, _: sizes.append(len(lot)) or fold(lot))
    files_read.clear()
    answer = indexed(repo)
    assert (len(files_read), max(sizes)) == (21, 8)
    assert answer == folded(repo)


@needs_posix
def test_an_edit_that_keeps_the_size_and_the_time_is_seen(repo, lesson):
    (path,) = repo.files("verdicts")
    before = path.stat()
    next_tick(repo)
    path.write_bytes(path.read_bytes().replace(b"seen twice", b"seen often"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert repo.knowledge().show(lesson)[1][0].reason == "seen often"


def test_a_ruined_index_changes_no_answer(repo, lesson):
    observe_many(repo, 12)
    expected, sound = indexed(repo), index_file(repo).read_bytes()
    rng, page = random.Random(0), 4096
    ruins = [b"", b"not a database", sound[:50], sound[:page], sound[: len(sound) // 2], sound[:-1]]
    for start in range(0, len(sound), page):
        ruins.append(sound[:start] + rng.randbytes(page) + sound[start + page :])
    for number, ruin in enumerate(ruins):
        index_file(repo).write_bytes(ruin)
        assert indexed(repo) == expected, f"ruin {number}"


def test_a_changed_letter_in_a_row_is_not_served(repo, lesson):
    expected, sound = indexed(repo), index_file(repo).read_bytes()
    spoilt = sound.replace(b"wrong word", b"wrong ward")
    assert spoilt != sound
    index_file(repo).write_bytes(spoilt)
    assert indexed(repo) == expected


def garbage(path):
    path.write_bytes(b"garbage" * 1000)


def truncated(path):
    os.truncate(path, path.stat().st_size // 2)


def garbage_log(path):
    garbage(path.with_name(f"{path.name}-wal"))


def a_folder(path):
    path.unlink()
    path.mkdir()


def running(statement):
    def run(path):
        with closing(sqlite3.connect(path, isolation_level=None)) as db:
            db.execute(statement)

    return run


def assert_commands_work(repo, lesson):
    assert lessons(repo) == [lesson]
    fresh = repo.observe("b.sh is never called").id
    repo.cli("knowledge", "promote", fresh, "--reason", "it is so")
    repo.cli("knowledge", "retire", lesson, "--reason", "mended")
    assert lessons(repo) == [fresh]
    repo.cli("knowledge", "check")
    assert indexed(repo, ask_quickly) == folded(repo)


@pytest.mark.parametrize(
    "ruin",
    [
        garbage,
        truncated,
        garbage_log,
        a_folder,
        pytest.param(running("DROP TABLE links"), id="table gone"),
        pytest.param(running("UPDATE records SET data = x'00ff'"), id="garbage rows"),
        pytest.param(running("DELETE FROM meta WHERE name = 'checksum'"), id="row gone"),
    ],
)
def test_a_ruined_index_fails_no_command(repo, lesson, ruin):
    sound = index_file(repo).read_bytes()
    ruin(index_file(repo))
    repo.observe("a writer comes first")
    if index_file(repo).is_file():
        index_file(repo).write_bytes(sound)
        ruin(index_file(repo))
    assert_commands_work(repo, lesson)


@pytest.mark.parametrize("mode", ["NORMAL", "EXCLUSIVE"])
def test_a_locked_index_fails_no_command_and_is_left_alone(repo, lesson, monkeypatch, mode):
    connect = access.connect
    monkeypatch.setattr(access, "connect", lambda path, patience: connect(path, 0))
    inode = index_file(repo).stat().st_ino
    with closing(sqlite3.connect(index_file(repo), isolation_level=None)) as holder:
        holder.execute(f"PRAGMA locking_mode = {mode}")
        holder.execute("BEGIN EXCLUSIVE")
        assert_commands_work(repo, lesson)
        assert index_file(repo).stat().st_ino == inode
    assert indexed(repo) == folded(repo)


def test_an_unwritable_index_fails_no_command(repo, lesson, monkeypatch):
    # File modes do not bind root, so the two refusals of a read-only folder are made here.
    def read_only(path, patience):
        name = path if path == ":memory:" else f"{index_file(repo).as_uri()}?mode=ro"
        return sqlite3.connect(name, uri=True, isolation_level=None)

    def refuse(git_dir):
        raise PermissionError

    monkeypatch.setattr(access, "connect", read_only)
    monkeypatch.setattr(access, "discard", refuse)
    sound = index_file(repo).read_bytes()
    assert_commands_work(repo, lesson)
    assert index_file(repo).read_bytes() == sound


def test_a_verdict_that_the_disk_failed_to_give_stops_others_and_is_read_again(
    repo, lesson, monkeypatch
):
    repo.knowledge().retire(lesson, reason="mended")
    index_file(repo).unlink()
    read = files.read_plain_file

    def failing(path, limit):
        if path.endswith("retire.md"):
            raise OSError(errno.EIO, "Input/output error")
        return read(path, limit)

    with monkeypatch.context() as disk:
        disk.setattr(record_files, "read_plain_file", failing)
        disk.setattr(files, "read_plain_file", failing)
        assert "Input/output error" in repo.cli("knowledge", "archive", lesson, code=1).err
        assert "Input/output error" in repo.cli("knowledge", "curate", code=1).err
        assert "Input/output error" in repo.cli("report").err  # it names the file, and goes on
    assert [record.status for record in indexed(repo, ask_quickly)["records"]] == ["retired"]


def test_a_file_written_past_the_limit_is_named_at_once(repo, lesson):
    repo.write(".hardwon/config.toml", "record_bytes = 2000\n")
    indexed(repo)
    repo.observe("a long story", detail="word " * 330)
    assert len(indexed(repo)["damaged"]) == 1
    assert indexed(repo) == folded(repo)


def test_changed_settings_rebuild_the_index(repo, lesson):
    settings = repo.write(".hardwon/config.toml", "record_bytes = 100\n")
    assert (lessons(repo), len(indexed(repo)["damaged"])) == ([], 2)
    settings.unlink()
    assert (lessons(repo), indexed(repo)["damaged"]) == ([lesson], [])


def test_a_setting_that_the_index_does_not_depend_on_rebuilds_nothing(repo, lesson, files_read):
    repo.write(".hardwon/config.toml", "recall_limit = 3\nfrom_a_newer_release = 1\n")
    assert (lessons(repo), files_read) == ([lesson], [])


@pytest.mark.parametrize(
    ("bug", "error"),
    [(lambda db: len(db), TypeError), (lambda db: db.execute("SELEKT"), sqlite3.OperationalError)],
)
def test_a_bug_in_a_question_leaves_the_index_alone(repo, lesson, files_read, bug, error):
    with closing(sqlite3.connect(index_file(repo), isolation_level=None)) as db:
        db.execute("INSERT INTO meta VALUES ('mark', 1)")
    with pytest.raises(error):
        access.ask(Workspace(repo.root), bug)
    with closing(sqlite3.connect(index_file(repo))) as db:
        assert ("mark", 1) in db.execute("SELECT * FROM meta").fetchall()


def test_a_python_without_fts5_hears_the_cause(repo, lesson, monkeypatch):
    monkeypatch.setitem(schema.TABLES, "search", "VIRTUAL TABLE search USING absent(text)")
    assert "without FTS5" in repo.cli("knowledge", "list", code=1).err


def test_one_verdict_on_many_claims_is_too_much_for_a_quick_question(repo, monkeypatch):
    repo.knowledge().reject(*observe_many(repo, 30), reason="not so")
    monkeypatch.setattr(access, "QUICK_FILES", 5)
    [path] = repo.files("verdicts")
    data = path.read_bytes()
    for change in (path.unlink, lambda: path.write_bytes(data)):
        indexed(repo)
        next_tick(repo)
        change()
        assert indexed(repo, ask_quickly) == "not ready"


@pytest.mark.parametrize("seed", sampled(range(3), 1))
def test_the_guards_found_without_the_index_are_those_in_it(repo, seed):
    def told(lessons):
        return {(r.digest, r.statement, r.detail, r.about, r.applies_to) for r in lessons}

    rng, originals, seen = random.Random(seed), {}, 0
    repo.lessons([("lib/a.sh", f"c{number}") for number in range(4)])
    for step in range(30):
        record_something(repo, rng)
        with suppress(HardwonError):
            if step % 3 == 0:
                record = rng.choice(repo.knowledge().records("all"))
                repo.knowledge().amend(record.id, guard=rng.random() < 0.8)
        if step % 7 == 6:
            disturb(repo, rng, originals)
        workspace = Workspace(repo.root)
        found = told(guard.lesson for guard in load_guards(workspace)[0])
        records = repo.knowledge().records("all")
        in_force = ("lesson", "withheld")
        assert found == told(r for r in records if r.guard and r.status in in_force), step
        seen += len(found)
    assert seen


def test_another_release_rebuilds_the_index(repo, lesson, monkeypatch, files_read):
    monkeypatch.setattr(schema, "VERSION", "99.0")
    assert lessons(repo) == [lesson]
    assert len(files_read) == 2


@pytest.mark.parametrize("index_is", ["absent", "far behind", "ruined"])
def test_a_quick_question_never_waits_for_a_long_build(
    repo, lesson, monkeypatch, files_read, index_is
):
    monkeypatch.setattr(access, "QUICK_FILES", 5)
    observe_many(repo, 6)
    if index_is == "absent":
        index_file(repo).unlink()
    elif index_is == "ruined":
        garbage(index_file(repo))
    files_read.clear()
    assert indexed(repo, ask_quickly) == "not ready"
    assert files_read == []
    assert indexed(repo) == folded(repo)
    next_tick(repo)
    for path in repo.files()[:5]:
        path.unlink()
    assert indexed(repo, ask_quickly) == folded(repo)


def test_a_quick_question_sees_both_of_two_writers_that_overlapped(repo):
    observe_many(repo, 2)
    workspace = Workspace(repo.root)
    data = {path: path.read_bytes() for path in repo.files()}
    first, second = (
        record_files.read(workspace, path.relative_to(repo.root).as_posix()) for path in data
    )
    for path in data:
        path.unlink()
    indexed(repo)
    next_tick(repo)
    with writing.adding(workspace, [first]), writing.adding(workspace, [second]):
        for path in data:
            path.write_bytes(data[path])
    assert indexed(repo, ask_quickly) == folded(repo)


@pytest.mark.parametrize("ask", [access.ask, ask_quickly])
def test_the_answer_follows_pull_checkout_reset_and_stash(repo, lesson, tmp_path, ask):
    clone = repo.clone(tmp_path / "clone")

    def status_after(*command):
        next_tick(clone)
        clone.git(*command)
        answer = indexed(clone, ask)
        assert answer == folded(clone)
        return [record.status for record in answer["records"]]

    assert status_after("status") == ["lesson"]
    repo.knowledge().retire(lesson, reason="mended")
    repo.commit()
    assert status_after("pull", "-q") == ["retired"]
    assert status_after("checkout", "-q", "HEAD~2") == []
    assert status_after("checkout", "-q", "main") == ["retired"]
    assert status_after("reset", "-q", "--hard", "HEAD~") == ["lesson"]
    clone.knowledge().archive(lesson)
    assert status_after("stash", "-q", "--include-untracked") == ["lesson"]
    assert status_after("stash", "pop", "-q") == ["archived"]


def test_a_sparse_clone_warns_until_the_records_are_in_it(repo, lesson, tmp_path):
    clone = repo.clone(tmp_path / "clone", "--sparse")
    clone.git("sparse-checkout", "set", "lib")
    for command in ("list", "candidates"):
        assert "git sparse-checkout add .hardwon" in clone.cli("knowledge", command).err
    assert "git sparse-checkout add" in clone.cli(*observe_arguments("b.sh is never called")).err
    clone.git("sparse-checkout", "add", ".hardwon")
    assert lessons(clone) == [lesson]
    assert clone.cli("knowledge", "list").err == ""


def test_a_renamed_or_copied_folder_has_its_own_records(repo, lesson, tmp_path):
    copy = Repo(shutil.copytree(repo.root, tmp_path / "copy"))
    copy.knowledge().archive(lesson)
    moved = Repo(repo.root.rename(tmp_path / "moved"))
    assert (lessons(moved), lessons(moved, cwd="lib"), lessons(copy)) == ([lesson], [lesson], [])


@needs_posix
def test_a_link_leads_to_the_repository_that_it_points_into(repo, lesson, tmp_path):
    outer = Repo.create(tmp_path / "outer")
    (outer.root / "link").symlink_to(repo.root / "lib")
    assert [record.id for record in outer.knowledge("link").records()] == [lesson]
    outer.cli("-C", "link", "knowledge", "archive", lesson)
    assert (lessons(repo), stored_files(outer)) == ([], [])


def test_a_submodule_has_its_own_records_and_index(repo, lesson, tmp_path):
    outer = Repo.create(tmp_path / "outer")
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", repo.root.as_uri(), "inner")
    assert (lessons(outer, cwd="inner/lib"), lessons(outer)) == ([lesson], [])
    outer.cli("knowledge", "archive", lesson, cwd="inner/lib")
    assert (len(Repo(outer.root / "inner").files("verdicts")), stored_files(outer)) == (2, [])
    assert (outer.root / ".git/modules/inner/hardwon/index.sqlite").is_file()


def test_readers_and_writers_share_a_cold_index(repo):
    ids = observe_many(repo, 40)
    access.discard(str(repo.root / ".git/hardwon"))
    jobs = [("reject", *ids[start : start + 8]) for start in (0, 8, 16)]
    jobs += [("observe", *ids[:8]), ("observe", *ids[8:16]), ("read", *ids), ("read", *ids[::-1])]
    workers = [repo.python(WORKER, *job) for job in jobs]
    assert [worker.stdout.readline() for worker in workers] == ["ready\n"] * len(jobs)
    for worker in workers:
        worker.stdin.close()
    assert [worker.wait() for worker in workers] == [0] * len(jobs)
    assert indexed(repo) == folded(repo)
    assert (len(repo.waiting()), len(repo.knowledge().records("rejected"))) == (32, 24)


def test_reading_from_any_folder_leaves_nothing_behind(repo, lesson):
    folders = [f"part{number}/deep" for number in sampled(range(20), 3)]
    for name in folders:
        repo.write(f"{name}/file", "text")
    repo.commit()
    index_file(repo).unlink()

    def work_tree():  # git's status would not show an empty folder
        return {path for path in repo.root.rglob("*") if ".git" not in path.parts}

    before = work_tree()
    commands = (["list"], ["candidates"], ["show", lesson], ["check"], ["recall", "wrong word"])
    for name in folders:
        for command in commands:
            repo.cli("knowledge", *command, cwd=name)
    assert repo.git("status", "--porcelain", "--ignored") == ""
    assert work_tree() == before


@pytest.mark.parametrize("command", [("knowledge", "check"), ("doctor",)])
def test_damage_that_raises_no_error_is_ended_by_a_check(repo, lesson, command):
    with closing(sqlite3.connect(index_file(repo))) as db:
        [(page,)] = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'anchors'")
        [(size,)] = db.execute("PRAGMA page_size")
    data, start = index_file(repo).read_bytes(), (page - 1) * size
    flipped = data[start : start + size].replace(b"lib/a.sh", b"lib/a.si")
    index_file(repo).write_bytes(data[:start] + flipped + data[start + size :])
    assert not repo.knowledge().recall(files=["lib/a.sh"], strict=True).results
    repo.cli(*command)
    assert repo.knowledge().recall(files=["lib/a.sh"], strict=True).results
