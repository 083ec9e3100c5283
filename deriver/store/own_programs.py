"""The programs that a repository builds. Agents feed those bad input on purpose."""

import json
import os
import tomllib
from collections.abc import Callable
from typing import Any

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


def is_own_program(repository: Repository, program: str) -> bool:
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
