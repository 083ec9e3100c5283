"""The import contract can fail."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from support import PROJECT

BACKWARD = "def late():\n    from hardwon.deriver.review import verbs\n"
CIRCULAR = "def late():\n    from hardwon.deriver.store import {}\n"


def test_a_backward_or_circular_import_inside_a_function_breaks_a_contract(tmp_path):
    for folder in ("cli", "deriver", "ledger"):
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(PROJECT / folder, tmp_path / "hardwon" / folder, ignore=ignored)
    (tmp_path / "hardwon/deriver/store/backward.py").write_text(BACKWARD)
    for name, other in (("hen", "egg"), ("egg", "hen")):
        (tmp_path / f"hardwon/deriver/store/{name}.py").write_text(CIRCULAR.format(other))
    linter = Path(sys.executable).with_name("lint-imports")
    linted = subprocess.run(
        [linter, "--no-cache", "--config", PROJECT / "pyproject.toml"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path), "PYTHONUTF8": "1", "COLUMNS": "200"},
        capture_output=True,
        encoding="utf-8",
    )
    assert linted.returncode == 1
    assert "hardwon.deriver.store is not allowed to import hardwon.deriver.review" in linted.stdout
    assert "No cycles are allowed in hardwon.deriver.store" in linted.stdout
