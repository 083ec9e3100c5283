"""From a command and its output to a trigger and a fix."""

import os

import pytest

from hardwon.deriver.model.shell import runs
from hardwon.deriver.model.traps.learning import ELSEWHERE, INSIDE, ROOT, Outcome, Traps
from support import TOKEN


def where(folder):
    return {".": ROOT, "/repo": ROOT, "src": INSIDE}.get(os.path.normpath(folder), ELSEWHERE)


def play(*commands):
    """Each is a line that worked, or a line and its output. Gives each trigger's fix."""
    traps = Traps()
    for command in commands:
        line, output = (command, "") if isinstance(command, str) else command
        outcome = Outcome("s", "2026-12-25", line, runs(line), output, bool(output), where)
        traps.learn(outcome, lambda program: program == "ours")
    return {trigger: trap.fix for trigger, trap in traps.known.items()}


@pytest.mark.parametrize(
    ("line", "output", "trigger"),
    [
        ("python a.py", "bash: line 1: python: command not found", "python"),
        ("cd src && rg word", "zsh:1: command not found: rg", "rg"),
        ("jq . a.json", "/bin/sh: 1: jq: not found", "jq"),
        ("env X=1 node a.js", "env: ‘node’: No such file or directory", "node"),
        ("cat -A notes | head", "cat: illegal option -- A", "cat -A"),
        ("grep -oP word notes", "grep: invalid option -- 'P'", "grep -P"),
        ("ls --color=auto", "ls: unrecognized option `--color=auto'", "ls --color"),
        ("du --max-depth=1", "du: illegal option -- -", "du --max-depth"),
        ("find . -printf x", "find: -printf: unknown primary or operator", "find -printf"),
        ("git log main --onelin", "error: unknown option `onelin'", "git log --onelin"),
        (
            "git -C src show y --no-stat",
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
        ("go mod tidyy", "go mod: unknown command", "go mod tidyy"),
        ("go mod tidyy", "go mod tidyy: unknown command", "go mod tidyy"),
        ("tool seed", "Error: No such command 'seed'.", "tool seed"),
        (
            "git stash lsit",
            "'push' can't be assumed due to unexpected token 'lsit'",
            "git stash lsit",
        ),
        ("uv run pytest -q", "error: Failed to spawn: `pytest`", "uv run pytest"),
        ("yarn add x --save", 'Error: Unsupported option name ("--save").', "yarn add --save"),
        ("python3.12 a.py", "bash: python3.12: command not found", "python3.12"),
        ("tsc --noEmits", "error: unknown option '--noEmits'", "tsc --noEmits"),
        ("npm run unit", 'npm error Missing script: "unit"', "npm run unit"),
        ("pnpm -s run unit", " ERR_PNPM_NO_SCRIPT  Missing script: unit", "pnpm run unit"),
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
        ("sudo cargo build", "sudo: cargo: command not found"),
        ("make test", "make[1]: *** No rule to make target 'test'.  Stop."),
        ("go mod", "go mod: unknown command"),
    ],
)
def test_what_is_no_trap(line, output):
    assert play((line, output)) == {}


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("KEY= swordfish ./migrate", "swordfish: command not found"),
        ("KEY=correct horse ./migrate", "horse: command not found"),
        ("login --pin a&swordfish", "swordfish: command not found"),
        ("hunter2", "hunter2: command not found"),
        ("Zq81mmTr44x", "Zq81mmTr44x: command not found"),
        ("db -pswordfish", "db: unknown option: -pswordfish"),
        ("db --password --swordfish", "db: unknown option: --swordfish"),
        ("grep '--our-plan' notes", "grep: unrecognized option '--our-plan'"),
        ("db acme frob", "unknown command 'frob'"),
        ("db -p swordfish", "unknown command 'swordfish'"),
        ("db login swordfish", 'unknown command "swordfish" for "db login"'),
        ("git clone acme", "unknown command 'acme'"),
        ("db acme-merger-2027", "unknown command 'acme-merger-2027'"),
        ("npm 3f9c2a71d4e5", 'Unknown command: "3f9c2a71d4e5"'),
        ("make deploy acme", "No rule to make target 'acme'.  Stop."),
        ("make KEY= swordfish", "No rule to make target 'swordfish'.  Stop."),
    ],
)
def test_a_word_without_the_shape_or_the_place_of_a_name_is_not_kept(line, output):
    assert play((line, output)) == {}


@pytest.mark.parametrize(
    "line",
    [
        *("cd src && npm run unit", "(cd ../other; npm run unit)", "cd $APP && npm run unit"),
        *("npm --prefix ../other run unit", "npm run unit --prefix=src", "npm run unit -w web"),
        *("pnpm -F web run unit", "env -C src npm run unit", "bash -c 'cd src; npm run unit'"),
        *("npm run unit; cd src; npm run unit", "cd /other; cat -A a", "git -C /other log -A"),
        *("ssh box cat -A a", "docker exec box cat -A a", "box enter cat -A a"),
        "npm run unit && kubectl exec pod -- npm run unit",
    ],
)
def test_a_command_that_ran_elsewhere_neither_teaches_a_trap_nor_ends_one(line):
    assert play((line, f"{UNIT[1]}\n{CAT[1]}")) == {}
    assert len(play(("cd /repo && npm run unit", UNIT[1]), CAT, line.split("run unit; ")[-1])) == 2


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
        ([UNIT, "cd src && pnpm run test:unit -- a"], ""),
        ([PYTHON, "rm a.py", "ruby a.py", "sudo python a.py"], ""),
        ([CAT, "cat -a a", "cat a", "cat private a"], ""),
        ([("rtk bun test", "unrecognized subcommand 'bun'"), "bun test"], "bun"),
        ([("box reboot", "unrecognized subcommand 'reboot'"), "reboot"], ""),
    ],
)
def test_a_fix_comes_within_three_commands_works_and_differs_only_in_the_token(commands, fix):
    assert list(play(*commands).values()) == [fix]


@pytest.mark.parametrize(
    ("wrong", "same", "others"),
    [
        ("tset", "test", "deploy reset set"),
        ("unit", "test:unit", "init deploy:unit unit:update"),
        ("typecheck", "type-check", "check typecheck:fix"),
        ("test", "tests", "test2 test:prod rest"),
        ("install", "instal", "uninstall reinstall"),
        ("--dryrun", "--dry-run", "--force --no-dry-run --run -d"),
        ("--dry-runn", "--dry-run", "--dry dry-run"),
    ],
)
def test_a_fix_is_the_same_word_spelled_another_way(wrong, same, others):
    error = f"unknown flag: {wrong}" if wrong[0] == "-" else f"Missing script: {wrong}"
    for word in [same, "", *others.split()]:
        fixes = play((f"yarn {wrong}", error), f"yarn {word}")
        assert fixes == {f"yarn {wrong}": f"yarn {same}" if word == same else ""}


def test_a_trap_is_forgotten_when_its_trigger_is_seen_to_work():
    assert play(CAT, "cat -A other") == {}
    assert play(PYTHON, "python b.py") == {}
    hidden = ("cat -A a 2>/dev/null | head", "cat -A a || true", "echo cat -A")
    assert list(play(CAT, *hidden)) == ["cat -A"]
    assert list(play(PYTHON, ".venv/bin/python b.py", "uv run python b.py")) == ["python"]
