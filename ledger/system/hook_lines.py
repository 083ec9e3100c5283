"""The command lines that call the hook. Each exits 0, even where hardwon is not installed.

Agents take a failing hook, or a missing program, as a reason to block the tool.
"""


def sh(call: str) -> str:
    return f"{call} 2>/dev/null || true"


def powershell(call: str) -> str:
    return f"try {{ {call} }} catch {{}}; exit 0"


def cmd(call: str) -> str:
    return f'cmd /c "{call} 2>nul & exit 0"'


def sh_or_powershell(call: str, *, piped: bool = False) -> str:
    """For a file that holds one line, whichever shell runs it.

    To sh, the text between the backticks is a comment. PowerShell takes each backtick as an escape,
    runs that text, and exits; it must still parse the rest, and Windows' own has no `||`.

    Cursor gives sh the payload as a here-document after the line, hence the braces. It gives
    PowerShell the payload by a pipe into the line, where `set` keeps it in a variable named `#`.
    """
    source = "${#} | " if piped else ""
    return f"set `#; {powershell(f'{source}{call};')}; `>/dev/null; {{ {call} 2>/dev/null; true; }}"
