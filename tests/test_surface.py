"""Released names keep working, and the docs name all that there is."""

import re
import shlex

import pytest

from hardwon.cli import app
from hardwon.ledger.system.settings import Settings
from support import PAGES, PROJECT
from surface import SNAPSHOTS, commands


@pytest.mark.parametrize("path", SNAPSHOTS)
def test_the_snapshot_is_current(path):
    """If this fails for an addition, run `make snapshots`. Nothing may be removed or renamed."""
    assert (PROJECT / path).read_text("utf-8") == SNAPSHOTS[path]()


def test_every_setting_is_documented_with_its_default():
    rows = dict(
        re.findall(r"(?m)^\| `([a-z_]+)` \| (.*?) \|", (PROJECT / "docs/settings.md").read_text())
    )
    assert set(rows) == set(Settings.__annotations__)
    for name, shown in rows.items():
        if not isinstance(default := getattr(Settings, name), tuple):
            assert shown.replace(",", "") == str(default).lower().removesuffix(".0"), name


def test_the_readme_lists_every_page():
    readme = (PROJECT / "README.md").read_text("utf-8")
    pages = [PROJECT / "CONTRIBUTING.md", *PROJECT.glob("docs/*.md")]
    assert [page.name for page in pages if page.name not in readme] == []


def anchors(page):
    """Of its headings, as GitHub makes them."""
    prose = re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))
    headings = re.findall(r"(?m)^#+ (.*)", prose)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_no_link_is_dead():
    for page in PAGES:
        prose = re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text("utf-8"))
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", prose):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {path}#{anchor}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_example_uses_commands_and_flags_that_exist(page):
    check_examples(page.read_text("utf-8").replace("\\\n", " "))


def test_every_example_in_the_help_uses_commands_and_flags_that_exist():
    check_examples("\n".join(context.command.get_help(context) for context in commands()))


def test_the_reference_names_every_flag_under_its_command():
    _, _, *sections = (PROJECT / "docs/commands.md").read_text("utf-8").split("\n## ")
    for context, section in zip(commands(), sections, strict=True):
        flags = {flag for p in context.command.params for flag in (*p.opts, *p.secondary_opts)}
        missing = flags - set(re.findall(r"-[\w-]+", section)) - {"--json"}
        assert section.startswith(f"`{context.command_path}")
        assert [flag for flag in missing if flag.startswith("-")] == []


def check_examples(text):
    for example in re.findall(r"(?m)^(?:\$ | +|.*run: )?hardwon ([a-z].*)", text):
        words = shlex.split(
            re.sub(r"\"[^\"]*\"|'[^']*'|[\\\"']", "", example).split(" | ")[0], True
        )
        command = app.root()
        while hasattr(command, "commands") and words and not words[0].startswith(("-", "[")):
            command = command.get_command(None, words.pop(0))
            if command is None:  # a sentence that starts with the product's name
                assert not example.startswith(("knowledge", "session")), example
                break
        else:
            flags = {flag for p in command.params for flag in (*p.opts, *p.secondary_opts)}
            own = words[: words.index("--")] if "--" in words else words
            used = {word.partition("=")[0] for word in own if re.match(r"--[a-z]", word)}
            assert used <= flags | {"--help"}, example
