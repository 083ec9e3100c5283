"""The YAML of front matter."""

import pytest

from hardwon.deriver.model.documents import front_matter


def test_a_key_is_given_once_in_each_mapping():
    assert front_matter.split("---\na: 1\nb:\n  a: 2\n---")[0] == {"a": 1, "b": {"a": 2}}
    for source in ("a: 1\na: 2", "b:\n  a: 1\n  a: 2"):
        with pytest.raises(ValueError, match="one key twice"):
            front_matter.split(f"---\n{source}\n---")


def test_yaml_is_read_alike_without_libyaml(monkeypatch):
    source = "a: [1, '2', no, ~]\nb:\n  c: |\n    text\nd:\ne: true\n"
    expected = {"a": [1, "2", "no", None], "b": {"c": "text\n"}, "e": True}
    assert front_matter.yaml_values(source, 1) == expected
    monkeypatch.delattr("yaml.CBaseLoader", raising=False)
    assert front_matter.yaml_values(source, 1) == expected
    for bad in ("a: [", "a: \0", r'a: "\ud800"', r'a: "\UFFFFFFFF"', "a: &x 1\nb: *x"):
        with pytest.raises(ValueError, match="front matter"):
            front_matter.yaml_values(bad, 1)
