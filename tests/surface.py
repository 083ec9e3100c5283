"""What users depend on, as text: the commands with their flags, and the library's names.

Run this file (`make snapshots`) to write both again.
"""

import inspect
import textwrap
from collections import Counter
from pathlib import Path

import attrs

import hardwon.deriver
import hardwon.ledger
from hardwon.cli import app

PROJECT = Path(__file__).parent.parent


_INTRODUCTION = """# Commands

`make snapshots` generates this page. Every command takes `--json`, which prints one JSON document,
and `-h` or `--help`, which also gives examples. `REF` is a record's id or its digest, or the start
of either."""
_EXPLAINED_ABOVE = ("--json", "REF")


def commands(command=None, name="hardwon", parent=None):
    """The context of each command and group, in the order of `--help`."""
    command = command or app.root()
    context = command.context_class(command, parent, name)
    yield context
    for child in command.list_commands(context) if hasattr(command, "commands") else ():
        yield from commands(command.get_command(context, child), child, context)


def command_reference():
    """An option that three or more commands have is explained once, and only named under each."""
    contexts = list(commands())
    uses = Counter(row for context in contexts for row in _help_rows(context))
    shared = [row for row, count in uses.items() if count >= 3 and row[0].startswith("-")]
    parts = [_INTRODUCTION, "## Options that several commands share", _columns(shared)]
    for context in contexts:
        rows = _help_rows(context)
        arguments = context.command.collect_usage_pieces(context)[1:]
        heading = " ".join([context.command_path, *(word.strip("{}") for word in arguments)])
        purpose, _, _ = context.command.help.partition("\f")  # `--help` stops there too.
        parts += [f"## `{heading}`", inspect.cleandoc(purpose).strip()]
        if own := [row for row in rows if row not in shared]:
            parts.append(_columns(own))
        if flags := [f"`{row[0].split()[0]}`" for row in rows if row in shared]:
            parts.append(textwrap.fill(f"Takes {', '.join(flags)}.", 100, break_on_hyphens=False))
    return "\n\n".join(parts) + "\n"


def _help_rows(context):
    rows = filter(None, (param.get_help_record(context) for param in context.command.params))
    return [
        (name, text.removesuffix("  [x>=0]"))
        for name, text in rows
        if name.strip("[].") not in _EXPLAINED_ABOVE
    ]


def _columns(rows):
    width = max(len(name) for name, _ in rows)
    return "\n".join(["```text", *(f"{name:{width}}  {text}" for name, text in rows), "```"])


def public_api():
    """A record's fields are also its JSON keys."""
    lines = []
    shapes = {name: getattr(hardwon.deriver, name) for name in hardwon.deriver.__all__}
    shapes |= {f"ledger.{name}": getattr(hardwon.ledger, name) for name in hardwon.ledger.__all__}
    for name, shape in shapes.items():
        lines.append(name)
        if not isinstance(shape, type):
            continue
        fields = attrs.fields_dict(shape) if attrs.has(shape) else {}
        lines += [f"    {field}" for field in fields]
        for member in sorted(dir(shape)):
            inherited = any(hasattr(base, member) for base in (list, Exception))
            if not (member.startswith("_") or inherited or member in fields):
                value = getattr(shape, member)
                lines.append(f"    {member}{_parameters(value) if callable(value) else ''}")
    return "\n".join(lines) + "\n"


def _parameters(function):
    """Without annotations, which each release of Python prints its own way."""
    parameters = inspect.signature(function).parameters.values()
    return inspect.Signature(
        [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    )


SNAPSHOTS = {"docs/commands.md": command_reference, "tests/snapshots/api.txt": public_api}

if __name__ == "__main__":
    for path, make in SNAPSHOTS.items():
        (PROJECT / path).write_text(make(), encoding="utf-8", newline="\n")
