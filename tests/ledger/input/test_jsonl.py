import json

import pytest

from hardwon.ledger.input.json_lines import parse_object
from hardwon.ledger.system.errors import InputError


@pytest.mark.parametrize(
    ("document", "remedy"), [({"kind": "drift"}, "jq -c . "), ([{"kind": "drift"}], "jq -c '.[]'")]
)
def test_indented_json_is_refused_with_the_command_that_reshapes_it(document, remedy):
    first_line = json.dumps(document, indent=2).splitlines()[0]
    with pytest.raises(InputError) as refused:
        parse_object(first_line.encode())
    assert remedy in refused.value.hint


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("```json", "code fence"),
        ('{"a": "cut — sho', "Unterminated string|Invalid control"),
        ("// notes", "comment"),
        ("{“kind”: 1}", "left double quotation mark .* at column 2"),
        ('{"a": "é\u00a0",\u202f"b": 1}', "narrow no-break space"),
    ],
)
def test_what_was_pasted_along_with_a_line_is_named(line, cause):
    with pytest.raises(InputError, match=cause):
        parse_object(f"{line}\r\n".encode())
