"""What a release offered still works. The release itself says what that was."""

import json

from release.comparing import broken_calls, changed_values, lost_keys

# The changelog has the upgrade step: `promote` no longer adopts a proposed check.
NOW_NULL = {"knowledge promote @checked --reason true": [".records[].verified_by: text"]}


def test_every_public_name_takes_the_same_calls(old, new):
    broken = []
    for name, members in old.offer["library"].items():
        today = new.offer["library"].get(name, {})
        for member, parameters in members.items():
            if member not in today:
                broken.append(f"{name}.{member} is gone")
            elif parameters is not None:
                broken += broken_calls(parameters, today[member] or {}, f"{name}.{member}")
    assert broken == []


def test_every_command_takes_the_same_arguments_and_flags(old, new):
    before, today = old.offer["commands"], new.offer["commands"]
    assert before.keys() - today.keys() == set()
    assert [way for name in before for way in broken_calls(before[name], today[name], name)] == []


def test_every_setting_is_still_read(old, repo):
    chosen = {name: _another(default) for name, default in old.offer["settings"].items()}
    lines = [f"{name} = {json.dumps(value)}\n" for name, value in chosen.items()]
    repo.write(".hardwon/config.toml", "".join(lines))
    settings = repo.knowledge().settings
    read = json.loads(json.dumps({name: getattr(settings, name, None) for name in chosen}))
    assert list(changed_values(chosen, read)) == []
    assert repo.warnings.messages == []


def _another(value):
    if isinstance(value, bool):
        return not value
    return ["dist/**"] if isinstance(value, list) else type(value)(value / 2)


def test_every_command_exits_as_it_did(old, new):
    today = [(each.line, each.code) for each in new.outcomes]
    assert today[: len(old.outcomes)] == [(each.line, each.code) for each in old.outcomes]


def test_every_answer_and_error_keeps_its_keys(old, new):
    pairs = zip(old.outcomes, new.outcomes, strict=False)
    lost = {then.line: lost_keys(then.document, now.document) for then, now in pairs}
    expected = {line: keys for line, keys in NOW_NULL.items() if line in lost}
    assert {line: keys for line, keys in lost.items() if keys} == expected


def test_every_error_keeps_its_class(old, new):
    assert _error_classes(old).items() <= _error_classes(new).items()
    assert _error_classes(old)


def _error_classes(tour):
    errors = {each.line: (each.document or {}).get("error") for each in tour.outcomes}
    return {line: error["class"] for line, error in errors.items() if error}


def test_the_tour_leaves_out_no_command(old):
    answered = [f"hardwon {each.line} " for each in old.outcomes if each.document]
    commands = old.offer["commands"]
    left_out = {name for name in commands if not any(x.startswith(f"{name} ") for x in answered)}
    assert left_out == {"hardwon hook", "hardwon mcp"}  # test_agents.py speaks their protocols
