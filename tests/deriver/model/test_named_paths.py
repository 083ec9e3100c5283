"""The paths that a text names."""

import pytest

from hardwon.deriver.model.wording.named_paths import path_like, possible_paths


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("See `src/a.py:12`.", "src/a.py"),
        ("Is it in ./src/a.py#L3?", "src/a.py"),
        ("**src/a.py**, or [that](src/a.py)", "src/a.py"),
        ("open('src/a.py')", "src/a.py"),
        ("请看：src/a.py。", "src/a.py"),
        ("(in app/(auth)/[id]/page.tsx)", "app/(auth)/[id]/page.tsx"),
        ("[id].tsx and no more", "[id].tsx"),
        ("All of **/*.py.", "**/*.py"),
        ("a.py, not /etc/b.py, ../c.py or https://example.com/d.py", "a.py"),
    ],
)
def test_a_path_is_found_without_what_surrounds_it(text, path):
    assert path_like(text) == [path]


def test_any_word_is_a_possible_path():
    assert possible_paths(r"my\ notes.md Makefile:3") == ["my notes.md", "Makefile", "3"]
