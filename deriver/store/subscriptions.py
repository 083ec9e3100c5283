"""The committed files that say which stores a repository subscribes to, and what it opts out of."""

import json
import os
import re
import tomllib

from attrs import frozen

from hardwon.deriver.model.documents import STORES
from hardwon.deriver.model.light import PERSONAL, REPOSITORY
from hardwon.ledger.identity import DIGEST
from hardwon.ledger.system import files, remotes
from hardwon.ledger.system.errors import HardwonError, InputError
from hardwon.ledger.system.repository import Repository
from hardwon.ledger.system.text import stray_character

LARGEST = 4096
REMEDY = "restore it from git, or delete it"
_NAME = re.compile("[a-z0-9][a-z0-9_-]{0,39}")
_DEVICE = re.compile("con|prn|aux|nul|com[0-9]|lpt[0-9]")  # Windows could not check its file out
_FILE = re.compile(rf"{re.escape(STORES)}/([^/]+)\.(?:toml|off/({DIGEST}))")
_COMMIT = re.compile("[0-9a-f]{40}|[0-9a-f]{64}")


@frozen(kw_only=True)
class Subscription:
    """`commit` must be on the branch or tag `rev`, or with none, on the default branch."""

    name: str
    url: str
    commit: str
    rev: str = ""


def path_of(name: str) -> str:
    return f"{STORES}/{name}.toml"


def opt_out_folder(name: str) -> str:
    return f"{STORES}/{name}.off"


def named_by(path: str) -> tuple[str, str]:
    """Return the store that a file is about, if any, and the lesson if it is an opt-out."""
    found = _FILE.fullmatch(path)
    return (found[1], found[2] or "") if found else ("", "")


def require_name(name: str) -> None:
    if name in (PERSONAL, REPOSITORY) or _DEVICE.fullmatch(name):
        raise InputError(f"the name {name} is reserved", "choose another, such as org")
    if not _NAME.fullmatch(name):
        raise InputError(
            "a store's name is up to 40 small letters, digits, - and _", "write it like: platform"
        )


def require_sound(subscription: Subscription) -> Subscription:
    require_name(subscription.name)
    remotes.require_address(subscription.url)
    if subscription.rev:
        remotes.require_ref_name(subscription.rev)
    return subscription


def render(subscription: Subscription) -> bytes:
    values = {"url": subscription.url, "rev": subscription.rev, "commit": subscription.commit}
    quoted = {key: json.dumps(value, ensure_ascii=False) for key, value in values.items() if value}
    return "".join(f"{key} = {value}\n" for key, value in quoted.items()).encode()


def parse(name: str, data: bytes) -> Subscription:
    """Read a subscription's file, or raise InputError to say what is wrong with it."""
    try:
        values = tomllib.loads(text := data.decode("utf-8-sig"))
    except tomllib.TOMLDecodeError as error:
        if stray := stray_character(text, error):
            raise InputError(f"it is not TOML: {stray}") from None
        place = re.search(r"line \d+", str(error))  # the rest may quote a secret
        raise InputError("it is not TOML" + (f" at {place[0]}" if place else "")) from None
    except (ValueError, RecursionError):
        raise InputError("it is not TOML in UTF-8") from None
    url, commit, rev = (values.get(key, "") for key in ("url", "commit", "rev"))
    if not (url and all(isinstance(value, str) for value in (url, commit, rev))):
        raise InputError("it needs a url and a commit, in quotes")
    if not _COMMIT.fullmatch(commit.lower()):
        raise InputError("its commit is not a full hash")
    return require_sound(Subscription(name=name, url=url, commit=commit.lower(), rev=rev))


def read_all(repository: Repository) -> tuple[list[Subscription], dict[str, str]]:
    """Return the sound subscriptions, and what is wrong with each other file, by its path."""
    sound, damaged = [], {}
    for file in sorted(files.names_in(repository.path(STORES))):
        if file.endswith(".toml") and not file.startswith("."):
            name = file.removesuffix(".toml")
            try:
                data = files.read_plain_file(repository.path(path_of(name)), LARGEST)
                sound.append(parse(name, data))
            # Any other failure to read may pass, so it is raised and never remembered as damage.
            except (HardwonError, PermissionError, FileNotFoundError, ValueError) as error:
                damaged[path_of(name)] = str(error)
    return sound, damaged


def opted_out(repository: Repository, name: str) -> set[str]:
    """Return the digests of the store's lessons that this repository does not serve."""
    folder = os.path.join(repository.root, opt_out_folder(name))
    is_a_folder = os.path.isdir(folder) and not os.path.islink(folder)
    return set(files.names_in(folder)) if is_a_folder else set()
