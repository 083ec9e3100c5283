"""What each client's edit tools say that they write."""

import pytest

from hardwon.cli.hooks.payload import Payload

PATCH = "*** Begin Patch\n*** Update File: a\n@@ def f\n kept\n-old\n+new\n*** End Patch"
TOOLS = [
    ("Edit", {"file_path": "a", "old_string": "kept\nold", "new_string": "kept\nnew"}),
    ("MultiEdit", {"file_path": "a", "edits": [{"old_string": "old", "new_string": "new"}]}),
    ("Write", {"file_path": "a", "content": "new\r\n"}),
    ("Write", {"path": "a", "contents": "new"}),
    ("NotebookEdit", {"notebook_path": "a", "new_source": "new"}),
    ("apply_patch", {"command": PATCH}),
    ("apply_patch", {"input": "*** Begin Patch\n*** Add File: a\n+new\n*** End Patch"}),
    ("Bash", {"command": f"apply_patch <<'EOF'\n{PATCH}\nEOF"}),
    ("replace", {"file_path": "@a", "old_string": "old", "new_string": "new"}),
    ("edit", {"path": "a", "old_str": "old", "new_str": "new"}),
    ("create", {"path": "a", "file_text": "new"}),
    ("insert_edit_into_file", {"filePath": "a", "code": "new"}),
    ("multi_replace_string_in_file", {"replacements": [{"filePath": "a", "newString": "new"}]}),
]


@pytest.mark.parametrize(("tool", "arguments"), TOOLS)
def test_a_tool_call_gives_the_lines_that_it_adds(tool, arguments):
    payload = Payload({"tool_name": tool, "tool_input": arguments}, "PreToolUse")
    assert payload.written == "new"
    assert [edit.path for edit in payload.edits] == ["a"]


def test_a_call_that_only_reads_writes_nothing():
    arguments = {"file_path": "a", "content": "new"}
    assert Payload({"tool_name": "Read", "tool_input": arguments}, "PreToolUse").written == ""
