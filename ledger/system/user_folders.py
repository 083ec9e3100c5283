"""Where hardwon keeps what belongs to a user and to no repository, by the platform's convention."""

import os
import sys

# The variable that names the folder, and the default on macOS, Windows and elsewhere.
_DATA = ("XDG_DATA_HOME", "Library/Application Support/hardwon", "hardwon", ".local/share/hardwon")
_CACHE = ("XDG_CACHE_HOME", "Library/Caches/hardwon", "hardwon/Cache", ".cache/hardwon")


def data() -> str:
    return _folder(*_DATA)


def personal_store() -> str:
    return os.path.join(data(), "personal")


def store_copies() -> str:
    return os.path.join(_folder(*_CACHE), "stores")


def store_lessons() -> str:
    return os.path.join(store_copies(), "lessons")


def _folder(variable: str, on_macos: str, on_windows: str, elsewhere: str) -> str:
    if os.path.isabs(chosen := os.environ.get(variable, "")):
        return os.path.join(chosen, "hardwon")
    home = os.path.expanduser("~")
    if os.name == "nt":
        local = os.environ.get("LOCALAPPDATA") or os.path.join(home, "AppData", "Local")
        return os.path.normpath(os.path.join(local, on_windows))
    return os.path.join(home, on_macos if sys.platform == "darwin" else elsewhere)
