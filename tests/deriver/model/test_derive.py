"""The deriver and the candidate file."""

import json
import subprocess
import sys

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from hardwon.deriver.model.derive import derive
from hardwon.deriver.model.documents.parse import parse
from hardwon.deriver.model.documents.render import render
from hardwon.ledger.events import (
    LessonRecalled,
    NoteImported,
    ObservationRecorded,
    RepositoryChecked,
    Served,
)
from support import NOW

EPISODE = "20261225-111641-9f3a1c2e"
AWKWARD = ['"', "'", "---", "\n---\n", "null", "~", "🎉", "\u2028", "\x85", "\ufeff", ": ", " #"]
AWKWARD += ["\\", "```", "\x1b[2J", "{0}", "*a", "&a", "\t", "é", "用户", "\U000e0041", "\x7f"]

text = st.lists(
    st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8", min_codepoint=1)), min_size=1
).map("".join)


def observation(statement="it breaks", **more):
    return ObservationRecorded(
        **{"at": NOW, "kind": "defect", "subject": "lib/a.sh", "statement": statement} | more
    )


def derived(*events):
    return derive(EPISODE, [*events, RepositoryChecked()])


@given(text, text)
@example("null", "---")
def test_any_text_comes_back_from_its_file_through_any_yaml_reader(statement, detail):
    [candidate] = derived(observation(statement, detail=detail))
    data = render(candidate)
    assert parse(candidate.path, data) == candidate
    for loader in (yaml.SafeLoader, yaml.CSafeLoader):
        values = yaml.load(data.decode().split("\n---\n")[0], loader)
        assert (values["statement"], values.get("detail", "")) == (statement, detail.strip())


def test_the_same_events_give_the_same_bytes_on_another_day_zone_and_locale(repo):
    notes = []

    @given(text, text)
    def collect(statement, detail):
        statement = "x " + statement.replace("\n", " ").replace("\r", " ")[:500]
        notes.append({"kind": "drift", "subject": "é", "statement": statement, "detail": detail})

    collect()
    with repo.knowledge().session() as episode:
        episode.observe_many(notes, allow=["personal", "chatter"])
    first = {path: path.read_bytes() for path in repo.files()}
    assert len(first) > 20
    for now, zone, locale in [
        ("2031-06-30T23:59:59-11:00", "Pacific/Kiritimati", "C"),
        ("1999-01-01", "America/St_Johns", "tr_TR.ISO-8859-9"),
    ]:
        repo.git("clean", "-fdq")
        elsewhere = {"HARDWON_NOW": now, "TZ": zone, "LC_ALL": locale, "PYTHONUTF8": "0"}
        repo.process("knowledge", "derive", "--restore", env=elsewhere)
        assert {path: path.read_bytes() for path in repo.files()} == first


@given(st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from(["", "x", "y"]), st.booleans())))
def test_later_events_never_change_earlier_files(steps):
    events, before = [], []
    for statement, detail, check in steps:
        events += [observation(statement, detail=detail), *[RepositoryChecked()] * check]
        after = derive(EPISODE, events)
        assert after[: len(before)] == before
        assert len({document.path for document in after}) == len(after)
        before = after


def test_each_event_has_its_row(repo):
    with repo.knowledge().session() as episode:
        episode.observe(kind="Friction", subject="lib", statement="slow")
        episode.decide(subject="lib", statement="Use sh", because="Alpine has no bash")
        episode.answer(subject="lib", question="Which shell?", answer="dash")
    files = [yaml.safe_load(path.read_text().split("\n---\n")[0]) for path in repo.files()]
    keys = ("class", "epistemics", "kind", "statement", "detail")
    assert {tuple(values.get(key) for key in keys) for values in files} == {
        ("lesson", "observed", "friction", "slow", None),
        ("convention", "decided", "decision", "Use sh", "Alpine has no bash"),
        ("fact", "observed", "fact", "Which shell? dash", None),
    }


def test_an_imported_note_keeps_its_class_source_and_date():
    source = {"tool": "mulch", "id": "mx-1"}
    said = {"subject": ".", "kind": "fact", "class_": "fact", "statement": "s"}
    [candidate] = derived(NoteImported(at=NOW, source=source, recorded="2020-01-02", **said))
    assert (candidate.epistemics, candidate.class_) == ("imported", "fact")
    assert (candidate.source, candidate.date) == (source, "2020-01-02")


def test_shown_lists_only_lessons_about_it_that_were_served_before():
    near, far, late = (f"{EPISODE}-{digit * 16}" for digit in "abc")
    served = (Served(id=near, about="lib/a.sh"), Served(id=far, about="docs"))
    afterwards = LessonRecalled(lessons=(Served(id=late, about="lib/a.sh"),))
    [candidate] = derived(LessonRecalled(lessons=served), observation(), afterwards)
    assert candidate.shown == (near,)


@pytest.mark.parametrize(
    ("served_key", "key", "is_echo"),
    [("lock", "lock", True), ("lock", "other", False), ("lock", "", False), ("", "", False)],
)
def test_a_repeat_by_key_echoes_the_lesson_that_was_shown(served_key, key, is_echo):
    lesson = Served(id=f"{EPISODE}-{'a' * 16}", about="docs", key=served_key)
    [candidate] = derived(LessonRecalled(lessons=(lesson,)), observation(key=key))
    assert candidate.shown == ((lesson.id,) if is_echo else ())


def test_a_repeat_adds_an_addendum_only_for_what_is_new(repo):
    episode = repo.knowledge().start()
    repo.observe(detail="first")
    repo.observe("a.sh  prints the wrong word", detail="first")
    assert episode.derive().written == 1
    [candidate] = repo.files()
    born = candidate.read_bytes()
    repo.observe(detail="second", evidence=["issue:7"])
    assert episode.end().written == 1
    [record] = repo.waiting()
    assert (record.detail, record.evidence) == ("first\n\nsecond", ("issue:7",))
    assert candidate.read_bytes() == born


def test_references_count_only_if_they_resolve_by_derivation(repo):
    head = repo.git("rev-parse", "HEAD")
    episode = repo.knowledge().start()
    given = ["commit:HEAD", "commit:0123abc", "file:./lib/a.sh:1", "file:gone", "test:t.py::test_x"]
    repo.observe(evidence=given)
    repo.write("t.py", "")
    repo.commit()
    episode.end()
    [record] = repo.waiting()
    assert record.evidence[0] == f"commit:{head}"
    assert record.unresolved == ("commit:0123abc", "file:gone")
    front, body = repo.files()[0].read_text().split("\n---\n")
    assert yaml.safe_load(front)["provenance"]["derived_from"] == [
        f"session:{episode.id}",
        f"commit:{head}",
        "file:lib/a.sh:1",
        "test:t.py::test_x",
    ]
    assert all(reference in body.partition("# Evidence")[2] for reference in record.evidence)


def test_generated_files_are_routed_by_attribute_or_setting(repo):
    repo.write(".gitattributes", "docs/*.md linguist-generated\nlib/b.sh -linguist-generated\n")
    repo.write(".hardwon/config.toml", 'generated = ["dist/**"]')
    for subject in ("docs/guide.md", "dist/x.js", "lib/b.sh"):
        repo.observe(subject=subject)
    routes = {group.about: group.route for group in repo.knowledge().groups()}
    assert routes == {"docs/guide.md": "generator", "dist/x.js": "generator", "lib/b.sh": "project"}


def _reformatted(data):
    values = yaml.safe_load(data.split(b"\n---\n")[0])
    return f"---\n{yaml.safe_dump(values, width=20)}---\nAnother body\n".encode()


@pytest.mark.parametrize(
    "save",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\n" + data.replace(b"format: 1", b"format: 1\nnews: [1]"),
        _reformatted,
    ],
)
def test_readers_go_by_values(repo, save):
    repo.observe("null", detail="two\nlines", evidence=["issue:1"])
    before = repo.waiting()
    repo.files()[0].write_bytes(save(repo.files()[0].read_bytes()))
    assert repo.waiting() == before != []


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"wrong word", b"right word", "no longer matches its name"),
        (b"format: 1", b"format: 2", "upgrade"),
        (b"status:", b"<<<<<<< HEAD\nstatus:", "line 6: it holds git's conflict markers"),
        (b'kind: "defect"', b"kind: [defect", "not valid YAML"),
        (b'kind: "defect"', b"kind: [defect]", "kind"),
        (b"status:", b"a: &a [1]\nb: *a\nstatus:", "alias"),
        (b"status:", b"a: " + b"[" * 99 + b"]" * 99 + b"\nstatus:", "nested too deeply"),
        (b"---\nformat", b"# Title\n---\nformat", "no front matter"),
        (b"lesson", b"\xff", "not UTF-8"),
    ],
    ids=range(9),
)
def test_a_damaged_file_is_named_and_left_alone_and_the_rest_load(repo, old, new, cause):
    repo.observe()
    [path] = repo.files()
    healthy = repo.observe("b.sh is slow")
    path.write_bytes(damaged := path.read_bytes().replace(old, new))
    for _ in range(2):
        result = repo.cli("knowledge", "candidates", "--json")
        assert [record["id"] for record in result.json["groups"][0]["candidates"]] == [healthy.id]
        assert path.name in result.err
        assert cause in result.err
    assert path.read_bytes() == damaged


def test_importing_the_library_imports_none_of_its_dependencies():
    script = "import hardwon.deriver, sys, json; print(json.dumps(list(sys.modules)))"
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", script]))
    assert not {"attrs", "cattrs", "yaml", "typer", "blake3"} & set(loaded)
