"""Front matter that is read as JSON says what YAML would make of it."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon.deriver.model.documents import any_yaml, front_matter

TEXT = st.text(" \t\n\"'\\/#:,[]{}&*!|>%@`-nu0aé用😀\x85\xa0\u2028\ufeff", max_size=6)
VALUE = st.one_of(TEXT, st.lists(TEXT, max_size=2), st.integers(0, 11)).map(
    lambda value: json.dumps(value, ensure_ascii=False)
)
LINE = st.one_of(
    st.builds(
        "{}{}: {}{}\n".format,
        st.sampled_from(["", "", "  "]),
        st.sampled_from("abc"),
        VALUE | TEXT.map('"{}"'.format),
        st.sampled_from(["", "", "", " # note"]),
    ),
    st.just("c:\n"),
)


@settings(max_examples=600, derandomize=True, deadline=None)
@given(st.lists(LINE, min_size=1, max_size=3).map("".join))
def test_whatever_is_taken_as_written_equals_its_yaml(source):
    values = front_matter.as_written(source)
    assert values is None or values == any_yaml.values(source, 1)


def test_a_candidate_is_taken_as_written(repo):
    repo.observe('"é" is not C:\\temp', detail="one\n\ttwo", evidence=["file:lib/a.sh", "doc:x"])
    source = repo.files()[0].read_text(encoding="utf-8").split("---\n")[1]
    assert front_matter.as_written(source) == any_yaml.values(source, 1)


def test_a_repeated_key_is_left_to_be_refused():
    assert front_matter.as_written('a: "1"\nb:\n  a: "2"\n') == {"a": "1", "b": {"a": "2"}}
    assert front_matter.as_written('a: "1"\na: "2"\n') is None
    assert front_matter.as_written('b:\n  a: "1"\n  a: "2"\n') is None


def test_yaml_is_read_alike_without_libyaml(monkeypatch):
    source = "a: [1, '2', no, ~]\nb:\n  c: |\n    text\nd:\ne: true\n"
    expected = {"a": [1, "2", "no", None], "b": {"c": "text\n"}, "e": True}
    assert any_yaml.values(source, 1) == expected
    monkeypatch.delattr("yaml.CBaseLoader", raising=False)
    assert any_yaml.values(source, 1) == expected
    for bad in ("a: [", "a: \0", r'a: "\ud800"', r'a: "\UFFFFFFFF"', "a: &x 1\nb: *x"):
        with pytest.raises(ValueError, match="front matter"):
            any_yaml.values(bad, 1)
