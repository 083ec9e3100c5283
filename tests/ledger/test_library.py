"""`Ledger`, as a program with events of its own uses it."""

import enum
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import attrs
import pytest

import hardwon.deriver
import hardwon.ledger
from hardwon.ledger import (
    Event,
    HardwonError,
    InputError,
    Ledger,
    ObservationRecorded,
    RefusedError,
    SessionEnded,
    StorageError,
    UnknownEvent,
    VerdictRecorded,
    event_names,
)
from support import PROJECT

TOKEN = "ghp_" + "aB3dE5fG7hJ9kL1mN3pQ5rS7tU9vW1xY3zA5"


class Stage(enum.Enum):
    LIVE = "live"


@attrs.frozen
class Host:
    name: str
    ports: tuple[int, ...] = ()


@attrs.frozen(kw_only=True)
class Deployed(Event):
    name = "deploy.finished"
    service: str = "api"
    command: tuple[str, ...] = ()
    hosts: tuple[Host, ...] = ()
    env: dict[str, str] = attrs.field(factory=dict)
    pair: tuple[str, float] | None = None
    build: int | str = 0
    stage: Stage = Stage.LIVE
    when: datetime | None = None
    log: Path | None = None
    zones: frozenset[str] = frozenset()


@pytest.fixture
def ledger(repo):
    return Ledger.open(repo.root, events=[Deployed], reporter=repo.warnings)


def names(ledger, episode=None):
    return [event.name for event in ledger.read(episode)]


def test_an_event_comes_back_as_it_went_in(repo, ledger):
    event = Deployed(
        service="caf\u00e9\u2028",
        hosts=(Host("a", (80, 443)), Host("b")),
        env={"region": "north"},
        pair=("load", 0.5),
        build="7",
        when=datetime(2026, 1, 2, tzinfo=UTC),
        log=Path("logs/a.txt"),
        zones=frozenset("xyz"),
    )
    with ledger.session(label="nightly") as episode:
        episode.append(event)
    started, found, ended = ledger.read(episode.id)
    assert (started.label, found, ended) == ("nightly", event, SessionEnded())
    assert (found.episode, found.at) == (episode.id, started.at)
    assert not repo.git("status", "--porcelain")


def test_episodes_of_one_second_are_read_in_order_and_lazily(ledger):
    for number in range(12):
        with ledger.session() as episode:
            episode.append(Deployed(service=str(number)))
    events = ledger.read()
    assert next(events).name == "session.started"
    with open(ledger._files.log(episode.id).path, "a") as file:
        file.write('{"format":1,"event":"deploy.finished","at":"2026-12-25","service":"12"}\n')
    assert [e.service for e in events if isinstance(e, Deployed)] == list(map(str, range(13)))


def test_an_event_without_a_fitting_class_keeps_its_name_and_fields(repo, ledger):
    with ledger.session() as episode:
        episode.append(Deployed(hosts=(Host("a"),)))
    later = attrs.make_class("Later", {"region": attrs.field(type=str)}, bases=(Event,))
    later.name = Deployed.name
    for classes in ([], [later]):
        _, found, _ = Ledger.open(repo.root, events=classes, reporter=repo.warnings).read()
        assert isinstance(found, UnknownEvent)
        assert (found.name, found.fields["service"]) == ("deploy.finished", "api")
        assert found.fields["hosts"] == [{"name": "a", "ports": []}]


def test_an_exception_ends_the_episode_and_is_the_callers_own(ledger):
    with pytest.raises(FileNotFoundError), ledger.session() as episode:
        episode.append(Deployed())
        raise FileNotFoundError
    with pytest.raises(HardwonError, match="has ended"):
        episode.append(Deployed())
    assert names(ledger) == ["session.started", "deploy.finished", "session.ended"]


@pytest.mark.parametrize(
    ("event", "error"),
    [
        (Deployed(service=TOKEN), RefusedError),
        (Deployed(hosts=(Host(TOKEN),)), RefusedError),
        (Deployed(env={TOKEN: "x"}), RefusedError),
        (Deployed(env={"DB_PASSWORD": "x9Kq2vTz8LmP"}), RefusedError),
        (Deployed(command=("psql", "--password", "x9Kq2vTz8LmP")), RefusedError),
        (Deployed(service="<private>a</private>"), InputError),
        (Deployed(service=7), InputError),
        (Deployed(service=object()), InputError),
        (Deployed(service="a" * 2**20), InputError),
        (Deployed(service="\ud800"), InputError),
        (Deployed(command="ab"), InputError),
        (Deployed(pair=("a", float("nan"))), InputError),
        (Deployed(build=0.5), InputError),
        (Deployed(at="yesterday"), InputError),
        (SessionEnded(), InputError),
        (ObservationRecorded(kind="defect", subject="a", statement="It is wrong"), InputError),
        (Deployed, InputError),
        ({"event": "deploy.finished"}, InputError),
    ],
)
def test_what_cannot_be_kept_is_refused_and_not_written(ledger, event, error):
    with ledger.session() as episode, pytest.raises(error) as raised:
        episode.append(event)
    assert TOKEN not in str(raised.value)
    assert names(ledger) == ["session.started", "session.ended"]


def event_class(name, *fields):
    typed = {field: attrs.field(type=str, kw_only=True) for field in fields}
    return attrs.make_class("Mine", typed, bases=(Event,), class_body={"name": name})


@pytest.mark.parametrize(
    ("shape", "cause"),
    [
        (event_class("session.ended"), "built-in"),
        (event_class("command.failed.twice"), "built-in"),
        (event_class("deploy.finished"), "both named"),
        (event_class(None), "needs a name"),
        (event_class("a.b", "format"), "field called format"),
        (event_class("a.b", "episode"), "field called episode"),
        (event_class("a.b", "name"), "field called name"),
        (type("Bare", (Event,), {"name": "a.b"}), "not an attrs class"),
        (Host, "not a subclass of Event"),
        (Deployed(), "not a subclass of Event"),
    ],
)
def test_a_wrong_class_is_refused_at_once(repo, shape, cause):
    with pytest.raises(InputError, match=cause):
        Ledger.open(repo.root, events=[Deployed, shape])


def test_threads_can_share_an_episode(ledger):
    with ledger.session() as episode, ThreadPoolExecutor(4) as threads:
        list(threads.map(episode.append, (Deployed(service=str(n)) for n in range(20))))
    assert len({e.service for e in ledger.read() if isinstance(e, Deployed)}) == 20


def test_a_file_system_failure_is_a_storage_error(repo, ledger):
    (repo.root / ".git/hardwon").write_text("")
    with pytest.raises(StorageError), ledger.session():
        pass


def test_a_note_recorded_meanwhile_is_not_lost_in_the_programs_episode(repo, ledger):
    with ledger.session() as episode:
        note = repo.knowledge().observe(kind="defect", subject="lib", statement="lib is slow")
    assert note.derived and note.episode != episode.id


def test_the_commands_work_around_a_programs_events(repo, ledger):
    knowledge = repo.knowledge()
    with knowledge.session() as episode:
        episode.append(Deployed())
        episode.append(ObservationRecorded(kind="defect", subject="./lib", statement="lib is slow"))
    [record] = knowledge.records("candidate")
    assert record.about == "lib"
    knowledge.promote(record.id, reason="timed it")
    assert isinstance([*knowledge.ledger.read()][-1], VerdictRecorded)
    assert [summary.notes for summary in knowledge.episodes()] == [1]
    assert knowledge.check() == []
    assert knowledge.usage() and knowledge.derive(restore=True).written == 0
    assert not [problem for problem in knowledge.doctor() if "ledger" in str(problem)]
    knowledge.purge(record.id)
    assert Deployed() in ledger.read()
    assert "note.purged" in names(ledger)


def test_every_built_in_event_has_an_exported_class():
    exported = [getattr(hardwon.ledger, name) for name in hardwon.ledger.__all__]
    events = [each for each in exported if isinstance(each, type) and issubclass(each, Event)]
    assert {getattr(each, "name", "") for each in events} >= set(event_names.ALL)


def test_the_page_names_all_of_the_public_api():
    words = set(re.findall(r"\w+", (PROJECT / "docs/python-api.md").read_text("utf-8")))
    classes = (Ledger, hardwon.deriver.Knowledge, hardwon.deriver.Episode, hardwon.deriver.Stores)
    members = {name for shape in classes for name in dir(shape) if not name.startswith("_")}
    assert {*hardwon.ledger.__all__, *hardwon.deriver.__all__, *members} - words == set()


def test_importing_the_package_imports_no_dependency():
    script = "import sys, hardwon.ledger.episodes; sys.exit('attr' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
