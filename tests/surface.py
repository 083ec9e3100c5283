"""What users depend on, as text: the commands with their flags, and the library's names.

Run this file (`make snapshots`) to write both again.
"""

import inspect
from pathlib import Path

import attrs

import hardwon.deriver
from hardwon.cli import app

PROJECT = Path(__file__).parent.parent


def command_reference():
    pages = ["# Commands", "Generated from `--help` by `make snapshots`."]

    def visit(command, name, parent):
        context = command.context_class(command, parent, name, terminal_width=100)
        context.help_option_names = ["-h", "--help"]
        pages.append(f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```")
        for child in command.list_commands(context) if hasattr(command, "commands") else ():
            visit(command.get_command(context, child), child, context)

    visit(app.root(), "hardwon", None)
    return "\n\n".join(pages) + "\n"


def public_api():
    """A record's fields are also its JSON keys."""
    lines = []
    for name in hardwon.deriver.__all__:
        shape = getattr(hardwon.deriver, name)
        lines.append(name)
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
