"""The tree of commands. Only the one that is asked for is imported and built."""

import inspect
import os
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup, TyperOption

from hardwon.cli.console import JSON_HELP, console
from hardwon.cli.failures import exit_code_for
from hardwon.ledger import VERSION
from hardwon.ledger.system.errors import InputError

# Each command is "module:function", the module being in `hardwon.cli.commands`.
_KNOWLEDGE_SECTIONS = {
    "Every day": {
        "observe": "observe:observe",
        "recall": "recall:recall",
        "candidates": "candidates:candidates",
        "promote": "verdicts:promote",
        "review": "candidates:review",
    },
    "Record": {
        "decide": "observe:decide",
        "answer": "observe:answer",
        "derive": "session:derive",
        "screen": "observe:screen",
        "suggest-key": "recall:suggest_key",
    },
    "Look up": {
        "list": "listing:list_",
        "show": "listing:show",
        "brief": "recall:brief",
        "preflight": "recall:preflight",
        "traps": "listing:traps",
    },
    "Decide and correct": {
        "reject": "verdicts:reject",
        "merge": "verdicts:merge",
        "amend": "verdicts:amend",
        "retire": "verdicts:retire",
        "archive": "verdicts:archive",
        "restore": "verdicts:restore",
    },
    "Verify": {
        "evidence": "verification:evidence",
        "feedback": "verification:feedback",
        "recheck": "verification:recheck",
        "verify": "verification:verify",
        "gate": "verification:gate",
        "tiers": "verification:tiers",
    },
    "Maintain": {
        "changes": "maintenance:changes",
        "check": "maintenance:check",
        "curate": "curate:curate",
        "restore-memory": "curate:restore_memory",
        "purge": "maintenance:purge",
    },
    "Import and export": {
        "import": "exchange:import_",
        "export": "exchange:export",
        "elevate": "curate:elevate",
        "share": "stores:share",
    },
}
COMMANDS: dict[str, dict[str, str]] = {
    "hardwon": {
        "init": "agents:init",
        "doctor": "maintenance:doctor",
        "report": "exchange:report",
        "demo": "demo:demo",
        "hook": "agents:hook",
        "mcp": "agents:mcp",
    },
    "session": {
        "start": "session:start",
        "end": "session:end",
        "run": "session:run",
        "list": "session:list_",
        "show": "session:show",
    },
    "knowledge": dict(row for rows in _KNOWLEDGE_SECTIONS.values() for row in rows.items()),
    "store": {
        "add": "stores:add",
        "sync": "stores:sync",
        "update": "stores:update",
        "list": "stores:list_",
        "remove": "stores:remove",
    },
}
_GROUP_HELP = {
    "session": "Start, end and look at episodes: the stretches of work in which things are seen.",
    "knowledge": "Record what you ran into, review it, and recall it when it matters.",
    "store": "Subscribe to the reviewed lessons of other repositories.",
}
_OF_A_REPOSITORY = ("init", "hook", "mcp", "demo", "store")
_RECORDING = ("observe", "decide", "answer")
_TAKING_DIFF = ("recall", "preflight")
_HELP_LAYOUT = {"help_option_names": ["-h", "--help"], "max_content_width": 100}


class LazyGroup(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return [*self.commands, *(name for name in self._table if name not in self.commands)]

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name in self._table:
            return _build(cmd_name, self._table[cmd_name])
        return self.commands.get(cmd_name)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        known = self.list_commands(ctx)
        if args[0] not in known and not args[0].startswith("-") and not ctx.resilient_parsing:
            raise InputError(f"no such command: {args[0]}", _suggestion(args[0], ctx.command_path))
        if args[0] in _RECORDING:
            console.consequence = "NOT recorded"
        if args[0] in _TAKING_DIFF:
            args = _with_default_revision(args)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        if self.name != "knowledge":
            super().format_commands(ctx, formatter)
            return
        width = max(map(len, self._table))
        for title, rows in _KNOWLEDGE_SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(name.ljust(width), _build(name, rows[name]).short_help) for name in rows]
                )

    @property
    def _table(self) -> dict[str, str]:
        return COMMANDS[self.name or "hardwon"]


def root() -> Any:
    app = typer.Typer(
        name="hardwon", cls=LazyGroup, context_settings=_HELP_LAYOUT, rich_markup_mode=None
    )
    app.callback(invoke_without_command=True, epilog=_examples(_options))(_options)
    for name, summary in _GROUP_HELP.items():
        group = typer.Typer(name=name, cls=LazyGroup, help=summary)
        group.callback(invoke_without_command=True)(_help_if_alone)
        app.add_typer(group)
    return typer.main.get_command(app)


def run(arguments: list[str]) -> int:
    """Run a command line, and give its exit code."""
    console.begin(arguments)
    try:
        code = root().main(arguments, prog_name="hardwon", standalone_mode=False)
        console.finish()
    except (Exception, KeyboardInterrupt) as error:
        return exit_code_for(error)
    return int(code or 0)


def _with_default_revision(arguments: list[str]) -> list[str]:
    """Turn a bare `--diff` into `--diff=HEAD`, since Typer has no optional values."""
    if "--diff" not in arguments[: arguments.index("--") if "--" in arguments else None]:
        return arguments
    at = arguments.index("--diff")
    if at + 1 < len(arguments) and not arguments[at + 1].startswith("-"):
        return arguments
    return [*arguments[:at], "--diff=HEAD", *arguments[at + 1 :]]


def _build(name: str, home: str) -> Any:
    module, _, function_name = home.partition(":")
    function = getattr(import_module(f"hardwon.cli.commands.{module}"), function_name)
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    text = inspect.cleandoc(function.__doc__).partition("Examples:")[0]
    app.command(
        name,
        help=text,
        short_help=" ".join(text.split()).partition(". ")[0].rstrip(".") + ".",
        epilog=_examples(function),
        # What follows the command that `session run` is given belongs to that command.
        context_settings={"allow_interspersed_args": name != "run"},
    )(function)
    command: Any = typer.main.get_command(app)
    if "as_json" not in function.__annotations__:  # the console has read the flag already
        flag = TyperOption(param_decls=["--json"], is_flag=True, expose_value=False, help=JSON_HELP)
        command.params.append(flag)
    return command


def _examples(function: Any) -> str:
    """Return a docstring's examples, marked so that the help does not wrap them."""
    lines = function.__doc__.partition("Examples:")[2].splitlines()
    return "\n".join(["\b", "Examples:", *(f"  {line.strip()}" for line in lines if line.strip())])


def _suggestion(typed: str, path: str) -> str:
    from difflib import get_close_matches

    homes = {
        name: f"hardwon {group} {name}".replace("hardwon hardwon", "hardwon")
        for group, table in COMMANDS.items()
        for name in table
    } | {name: f"hardwon {name}" for name in _GROUP_HELP}
    homes |= {name: f"{path} {name}" for name in COMMANDS[path.split()[-1]]}
    close = get_close_matches(typed.lower(), homes, n=1)
    return f"did you mean: {homes[close[0]]}" if close else f"see: {path} --help"


def _help_if_alone(ctx: typer.Context) -> None:
    if ctx.invoked_subcommand is None:
        typer.echo(ctx.get_help())


def _options(
    ctx: typer.Context,
    folders: Annotated[
        list[str] | None,
        typer.Option("-C", metavar="DIR", help="Run as if started in DIR, as in git."),
    ] = None,
    personal: Annotated[
        bool, typer.Option("--personal", help="Use your own store, which every repository serves.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help=JSON_HELP)] = False,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Keep what was learned the hard way, and hear it again when it matters.

    \f
    Examples:
        hardwon demo
        hardwon knowledge observe --kind defect --subject lib/a.sh "a.sh prints the wrong word"
        hardwon knowledge candidates
    """
    if version:
        console.answer({"version": VERSION}, [f"hardwon {VERSION}"])
        raise typer.Exit
    if personal and ctx.invoked_subcommand in _OF_A_REPOSITORY:
        raise InputError(f"{ctx.invoked_subcommand} is for a repository", "leave out --personal")
    console.personal, console.folders = personal, folders or []
    if personal:  # that episode is the repository's
        os.environ.pop("HARDWON_EPISODE", None)
    if folders:  # as `cd` does, which is how review knows where an agent came from
        os.environ["OLDPWD"] = os.getcwd()
    for folder in filter(None, folders or ()):
        try:
            os.chdir(folder)
        except OSError as error:
            raise InputError(f"-C {folder}: {error.strerror}", "name a folder") from None
    _help_if_alone(ctx)
