"""The code of a release, taken from this project's git history and run as a real process."""

import io
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import PROJECT, Repo

# A new release is a new row. Every test that asks for `released` then runs against it too.
RELEASES = {
    "first": "fef09d14828261e2dcb25dd6adbffb30a32f6cc4",
    "second": "720d6eaab85be80fa1181af21ede00fe57efbe49",
}
_PACKAGES = ("ledger", "deriver", "cli")
_UNPACKED = {}


@dataclass
class Version:
    """Runs one version of hardwon in a `Repo`. The options are those of `Repo.process`."""

    name: str
    environment: dict

    @classmethod
    def unpack(cls, name, tmp_path_factory):
        """Only once, since its first runs have all of it to compile."""
        if name in _UNPACKED:
            return _UNPACKED[name]
        commit, folder = RELEASES[name], tmp_path_factory.mktemp("release")
        command = ["git", "archive", "--format=zip", "--prefix=hardwon/", commit, *_PACKAGES]
        archive = subprocess.run(command, cwd=PROJECT, capture_output=True)
        if archive.returncode:
            pytest.fail(
                f"cannot read the released commit: {archive.stderr.decode().strip()}\n"
                f"fetch it: git fetch origin {commit}"
            )
        zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(folder)
        # As a namespace package, it would be filled up with the installed modules.
        (folder / "hardwon" / "__init__.py").touch()
        version = cls(name, {"PYTHONPATH": str(folder)})
        for package in _PACKAGES:
            script = f"import hardwon.{package} as package; print(package.__file__)"
            imported = version.python(Repo(folder.parent), script).out.strip()
            assert Path(imported).is_relative_to(folder), f"{imported} is not the release's"
        return _UNPACKED.setdefault(name, version)

    def process(self, repo, *arguments, env=None, **options):
        return repo.process(*arguments, env=self.environment | (env or {}), **options)

    def json(self, repo, *arguments, **options):
        return self.process(repo, *arguments, "--json", **options).json

    def python(self, repo, script, *arguments, **options):
        """A Python script, run to its end."""
        return self.process(repo, *arguments, program=[sys.executable, "-c", script], **options)


TODAY = Version("today", {})
