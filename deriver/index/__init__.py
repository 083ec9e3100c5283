"""The disposable SQLite cache of the fold. Reading it needs only the standard library."""
