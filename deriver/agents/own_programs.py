"""What is a repository's own: the programs that it builds, and its folders."""

import json
import os
import tomllib
from collections.abc import Callable
from typing import Any

from hardwon.deriver.model.traps.learning import ELSEWHERE, INSIDE, ROOT
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.files import read_plain_file
from hardwon.ledger.system.repository import Repository

_LARGEST = 1024 * 1024
_HOMES = ("cmd/{}", "bin/{}", "{}/__main__.py", "src/{}/__main__.py", "src/bin/{}.rs")


def _python(manifest: Any) -> list[str]:
    poetry = manifest.get("tool", {}).get("poetry", {})
    return [*manifest.get("project", {}).get("scripts", ()), *poetry.get("scripts", ())]


def _node(manifest: Any) -> list[str]:
    programs = manifest.get("bin", ())
    return [manifest["name"].rpartition("/")[2]] if isinstance(programs, str) else [*programs]


def _rust(manifest: Any) -> list[str]:
    return [each.get("name") for each in (manifest.get("package", {}), *manifest.get("bin", ()))]


_MANIFESTS: dict[str, tuple[Callable[[str], Any], Callable[[Any], list[str]]]] = {
    "pyproject.toml": (tomllib.loads, _python),
    "package.json": (json.loads, _node),
    "Cargo.toml": (tomllib.loads, _rust),
}


def place_of(repository: Repository, start: str, folder: str) -> int:
    """Say where `folder` is, seen from `start`. Any worktree of the clone counts as this one."""
    try:
        path = nearest = os.path.realpath(os.path.join(start, os.path.expanduser(folder)))
        while not os.path.isdir(nearest) and nearest != os.path.dirname(nearest):
            nearest = os.path.dirname(nearest)
        other = Repository.find(nearest)
    except (HardwonError, PermissionError, ValueError):
        return ELSEWHERE
    if other.common_dir != repository.common_dir:
        return ELSEWHERE
    return ROOT if path == other.root else INSIDE


def is_own_program(repository: Repository, program: str) -> bool:
    """Say whether the repository builds a program, which agents then misuse on purpose."""
    if program == os.path.basename(repository.root):
        return True
    if any(repository.exists(home.format(program)) for home in _HOMES):
        return True
    for name, (parse, programs) in _MANIFESTS.items():
        try:
            data = read_plain_file(os.path.join(repository.root, name), _LARGEST)
            if program in programs(parse(data.decode("utf-8-sig"))):
                return True
        except (OSError, ValueError, AttributeError, KeyError, TypeError, RecursionError):
            continue
    return False
