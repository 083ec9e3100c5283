"""From a command and its output to a trigger and a fix."""

import pytest

from hardwon.deriver.model.shell import runs
from hardwon.deriver.model.traps.learning import Outcome, Traps
from support import TOKEN


def play(*commands):
    """Each is a line that worked, or a line and its output. Gives each trigger's fix."""
    traps = Traps()
    for command in commands:
        line, output = (command, "") if isinstance(command, str) else command
        outcome = Outcome("s", "2026-12-25", line, runs(line), output, failed=bool(output))
        traps.learn(outcome, lambda program: program == "ours")
    return {trigger: trap.fix for trigger, trap in traps.known.items()}


@pytest.mark.parametrize(
    ("line", "output", "trigger"),
    [
        ("python a.py", "bash: line 1: python: command not found", "python"),
        ("cd x && rg word", "zsh:1: command not found: rg", "rg"),
        ("jq . a.json", "/bin/sh: 1: jq: not found", "jq"),
        ("env X=1 node a.js", "env: ‘node’: No such file or directory", "node"),
        ("cat -A notes | head", "cat: illegal option -- A", "cat -A"),
        ("grep -oP word notes", "grep: invalid option -- 'P'", "grep -P"),
        ("ls --color=auto", "ls: unrecognized option `--color=auto'", "ls --color"),
        ("du --max-depth=1", "du: illegal option -- -", "du --max-depth"),
        ("find . -printf x", "find: -printf: unknown primary or operator", "find -printf"),
        ("git log main --onelin", "error: unknown option `onelin'", "git log --onelin"),
        (
            "git -C x show y --no-stat",
            "fatal: unrecognized argument: --no-stat",
            "git show --no-stat",
        ),
        ("gh pr diff 8 --stat", "unknown flag: --stat", "gh pr diff --stat"),
        ("uv run pytest x --cov", "pytest: error: unrecognized arguments: --cov", "pytest --cov"),
        ("cargo test --nocap", "error: unexpected argument '--nocap' found", "cargo test --nocap"),
        ("tool word --deep", "Error: No such option: --deep", "tool --deep"),
        ("git stauts", "git: 'stauts' is not a git command. See 'git --help'.", "git stauts"),
        ("cargo nextest run", "error: no such command: `nextest`", "cargo nextest"),
        ("go lint ./...", "go lint: unknown command", "go lint"),
        ("tool db seed", "Error: No such command 'seed'.", "tool db seed"),
        ("npm run unit", 'npm error Missing script: "unit"', "npm run unit"),
        ("pnpm -F web run unit", " ERR_PNPM_NO_SCRIPT  Missing script: unit", "pnpm run unit"),
        ("yarn unit", 'error Command "unit" not found.', "yarn unit"),
        ("bun run a:b", '\x1b[31merror\x1b[0m: Script not found "a:b"', "bun run a:b"),
        ("make -j4 all tset", "make: *** No rule to make target 'tset'.  Stop.", "make tset"),
        ("make tset", "make: *** No rule to make target `tset'.  Stop.", "make tset"),
        ("just ci", "error: Justfile does not contain recipe `ci`.", "just ci"),
        (
            "gh pr view 2 --json a,merged",
            'Unknown JSON field: "merged"',
            "gh pr view --json merged",
        ),
        ("python3 -m pytest x", "/usr/bin/python3: No module named pytest", "python3 -m pytest"),
        (
            "grep x --include=*.go",
            "(eval):1: no matches found: --include=*.go",
            "zsh: no matches found",
        ),
        ("ls; echo ===", "(eval):1: == not found", "zsh: == not found"),
        ("[ a == b ]", "zsh:1: = not found", "zsh: == not found"),
        ("status=$?", "zsh:1: read-only variable: status", "zsh: read-only variable"),
    ],
)
def test_each_row_gives_its_trigger(line, output, trigger):
    assert list(play((line, output))) == [trigger]


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("cat build.log", "bash: python: command not found"),
        ("make test", "sh: 1: pytest: not found"),
        ("make all", "make: *** No rule to make target 'a.o', needed by 'all'.  Stop."),
        ("python3 a.py", "ModuleNotFoundError: No module named 'yaml'"),
        ("node --version", "bash: node: command not found"),
        ("which rg", "rg not found"),
        ("ours --bogus", "unknown flag: --bogus"),
        ("./build/app --bogus", "unknown flag: --bogus"),
        ("go run ./cmd/app --bogus", "unknown flag: --bogus"),
        ("python3 app.py --bogus", "app.py: error: unrecognized arguments: --bogus"),
        ("tool private", "tool: error: unrecognized arguments: private"),
        ('git commit -m "mend `Private`"', "zsh:1: command not found: Private"),
        ("make docs/private.html", "make: *** No rule to make target 'docs/private.html'.  Stop."),
        (f"git {TOKEN}", f"git: '{TOKEN}' is not a git command."),
        ("git 415-555-0134@x", "git: '415-555-0134@x' is not a git command."),
    ],
)
def test_what_is_no_trap(line, output):
    assert play((line, output)) == {}


UNIT = ("pnpm run unit -- a", "Missing script: unit")
PYTHON = ("python a.py", "bash: python: command not found")
CAT = ("cat -A a", "cat: illegal option -- A")
PYTEST = ("pytest -q", "bash: pytest: command not found")


@pytest.mark.parametrize(
    ("commands", "fix"),
    [
        ([UNIT, "ls", "cat package.json", "pnpm run test:unit -- a"], "pnpm run test:unit"),
        ([UNIT, "ls", "ls", "ls", "pnpm run test:unit -- a"], ""),
        ([UNIT, "pnpm run test:unit -- b"], ""),
        ([UNIT, ("pnpm run test:unit -- a", "2 tests failed")], ""),
        ([PYTHON, "cat a.py", "python3 a.py"], "python3"),
        ([PYTEST, "uv run pytest -q"], "uv run pytest"),
        ([CAT, "cat -e a"], "cat -e"),
        ([CAT, "cat a"], "cat"),
        ([CAT, "cat private a"], ""),
    ],
)
def test_a_fix_comes_within_three_commands_works_and_differs_only_in_the_token(commands, fix):
    assert list(play(*commands).values()) == [fix]


def test_a_trap_is_forgotten_when_its_trigger_is_seen_to_work():
    assert play(CAT, "cat -A other") == {}
    assert play(PYTHON, "python b.py") == {}
    hidden = ("cat -A a 2>/dev/null | head", "cat -A a || true", "echo cat -A")
    assert list(play(CAT, *hidden)) == ["cat -A"]
    assert list(play(PYTHON, ".venv/bin/python b.py", "uv run python b.py")) == ["python"]
