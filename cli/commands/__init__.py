"""The Typer commands. A module is imported only when one of its commands is asked for."""
