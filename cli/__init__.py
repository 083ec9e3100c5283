"""Front ends. They parse, call the library and render. Only the library changes records."""

INTERRUPTED = 130
"""The exit code after Ctrl-C."""
