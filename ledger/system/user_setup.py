"""Hooks in a user's own agent settings: where they are, and what they may see of a clone."""

from __future__ import annotations

import os

from hardwon.ledger.system.clients import CLIENTS, Client
from hardwon.ledger.system.files import bytes_of
from hardwon.ledger.system.repository import Repository

FLAG = "--user"
"""It marks the hooks and the MCP server that `init --user` wrote."""
LARGEST_SETTINGS = 16 * 1024 * 1024


class Guest(Repository):
    """A clone as a user's hooks see it until `init --local`, since it may be a stranger's.

    Its `.hardwon/` is an empty place in the git folder, so nothing in the real one can be read or
    written. Its index and episodes are its own too.
    """

    def __init__(self, host: Repository) -> None:
        vars(self).update(vars(host))
        self.shared_state = os.path.join(host.shared_state, "guest")
        self.local_state = os.path.join(host.local_state, "guest")

    def path(self, relative: str) -> str:
        return os.path.join(self.local_state, relative)


def consent(repository: Repository) -> tuple[str, bytes]:
    """Return the file that `init --local` writes. It names its place, so that a copy is void."""
    return os.path.join(repository.shared_state, "trusted"), os.fsencode(repository.common_dir)


def is_trusted(repository: Repository) -> bool:
    path, expected = consent(repository)
    return bytes_of(path) == expected


def has_hooks(client: Client, root: str = "") -> bool:
    """Say whether the client's settings call hardwon. They need not have been approved."""
    return b"hardwon hook" in bytes_of(os.path.realpath(os.path.join(root, client.hooks_file)))


def agents_with_hooks() -> list[str]:
    """Name the agents that have hooks in the user's own settings."""
    return [name for name, client in CLIENTS.items() if has_hooks(for_the_user(client))]


def agent_folder(name: str) -> str:
    """Return the full path of the folder in which an agent keeps the user's own files."""
    return os.path.abspath(_expanded(CLIENTS[name].user_folder))


def for_the_user(client: Client) -> Client:
    """Return a row of the table of clients, with the user's files in place of a repository's."""
    folder, user = _expanded(client.user_folder), object.__new__(Client)
    vars(user).update(vars(client), signs=(folder,), flags=(FLAG,), approval=client.user_approval)
    user.hooks_file, user.mcp_file, user.skills_folder = (
        name and os.path.abspath(os.path.join(folder, _expanded(name)))
        for name in client.user_files
    )
    return user


def _expanded(path: str) -> str:
    """Expand `~` and a leading `${VARIABLE:-default}`, as a shell would."""
    if not path.startswith("${"):
        return os.path.expanduser(path)
    inside, _, rest = path.removeprefix("${").rpartition("}")
    variable, _, default = inside.partition(":-")
    return os.path.expanduser(os.environ.get(variable) or _expanded(default)) + rest
