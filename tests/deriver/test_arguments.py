import inspect
from pathlib import Path

import pytest

from hardwon.deriver import Episode, InputError, Knowledge, Selection

# By how an annotation starts: a value of that type, and some that are not.
VALUES = {
    "str": ("defect", [7, b"x", ["x"]]),
    "bool": (False, ["no", [1]]),
    "int | str": (1, [-1, "soon", 1.5]),
    "int": (1, [-1, "1"]),
    "float": (1, [-1, "1", float("nan")]),
    "Sequence": ((), [7, [7], [None]]),
    "Iterable": ([], [7, None, [7]]),
}
UNCHECKED = {"session"}


def calls(owner):
    """Each public method with one wrong argument, for each of its parameters."""
    for name, method in inspect.getmembers(owner, inspect.ismethod):
        parameters = (
            []
            if name[0] == "_" or name in UNCHECKED
            else inspect.signature(method).parameters.values()
        )
        values = {
            each: next((VALUES[k] for k in VALUES if each.annotation.startswith(k)), (None, [7]))
            for each in parameters
        }
        needed = {each: values[each][0] for each in parameters if each.default is each.empty}
        for each in parameters:
            for wrong in [*values[each][1], object()]:
                given = needed | {each: wrong}
                by_name = {p: v for p, v in given.items() if p.kind is p.KEYWORD_ONLY}
                if each.kind is each.POSITIONAL_OR_KEYWORD and each not in needed:
                    by_name[each] = wrong
                by_place = [value for p, value in given.items() if p not in by_name]
                yield method, by_place, {p.name: v for p, v in by_name.items()}


def test_every_wrong_argument_is_an_input_error_and_touches_nothing(repo):
    repo.lesson()
    knowledge = repo.knowledge()
    episode = knowledge.start()
    knowledge.recall("word")
    before = repo.everything_written()
    every = [*calls(knowledge), *calls(episode)]
    assert {type(method.__self__) for method, *_ in every} >= {Knowledge, Episode}
    wrongly = []
    for method, by_place, by_name in every:
        try:
            answer = method(*by_place, **by_name)
        except InputError:
            continue
        except Exception as error:
            answer = error
        wrongly.append(f"{method.__name__} {by_place} {by_name}: {answer!r:.60}")
    assert not wrongly, "\n".join(wrongly)
    assert repo.everything_written() == before


def test_the_error_names_the_argument(repo):
    with pytest.raises(InputError, match="query must be text, not None"):
        repo.knowledge().recall(None)
    with pytest.raises(InputError, match=r"select\.min_episodes must be a whole number"):
        repo.knowledge().promote(select=Selection(min_episodes="2"), reason="true")


def test_what_plainly_stands_for_the_type_is_taken(repo):
    lesson = repo.lesson(subject=Path("lib/a.sh"), evidence=None, allow="personal")
    knowledge = repo.knowledge()
    for files in ("lib/a.sh", Path("lib/a.sh"), (Path(name) for name in ["lib/a.sh"])):
        found = knowledge.recall(files=files, limit=None, budget=4000 / 2, strict=1)
        assert [result.id for result in found.results] == [lesson.id]
    assert knowledge.recall("wrong word", files=None).results
    assert knowledge.records(about=Path("lib"))
    assert not knowledge.reject(
        select=Selection(about=Path("lib")), reason=None, dry_run=True
    ).records
    assert knowledge.start(label=None).id
