"""Front ends. They parse, call the library and render; no rule of the domain lives here."""

INTERRUPTED = 130
"""The exit code after Ctrl-C."""
