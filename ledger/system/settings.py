"""Every threshold, with its default. `.hardwon/config.toml` may set any of them."""

from __future__ import annotations

import os
import re

from hardwon.ledger import STORE
from hardwon.ledger.system import files, globs
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.repository import Repository
from hardwon.ledger.system.text import stray_character

SETTINGS_FILE = f"{STORE}/config.toml"
_FILE_LIMIT = 64 * 1024
_HINT = "correct the file, which is TOML (name = value), or delete it to use the defaults"
_DEEP_KEY = r"""(?m)^[ \t\[]*+(?:(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){20}"""


class Settings:
    """A plain class, not an attrs one, because hooks read it and cannot wait for that import."""

    # Episodes
    idle_hours: float = 12.0
    lock_seconds: float = 120.0
    generated: tuple[str, ...] = ()

    # Limits
    statement_chars: int = 1000
    detail_bytes: int = 16 * 1024
    references: int = 100
    record_bytes: int = 16 * 1024 * 1024
    batch_records: int = 200_000

    # Review
    agents_may_review: bool = False
    duplicate_overlap: float = 0.70
    distinctive_words: int = 4
    derivable_share: float = 0.85
    derivable_line_chars: int = 600
    derivable_seconds: float = 30.0
    queue_size: int = 40
    queue_days: int = 14

    # Recall
    recall_limit: int = 5
    recall_floor: float = 0.25
    strong_match: float = 0.38
    serve_own: bool = False
    brief_chars: int = 4000
    index_line_chars: int = 300
    key_overlap: float = 0.3
    preflight_overlap: float = 0.15
    risk_medium: float = 1.0
    risk_high: float = 3.0
    risk_critical: float = 6.0

    # Trust
    sighting_seconds: float = 30.0
    agent_ceiling: float = 0.70
    stale_days: int = 180
    refresh_days: int = 31
    check_seconds: float = 300.0
    enforcing_files: tuple[str, ...] = (
        *(".github/workflows", ".gitlab-ci.yml", ".circleci", ".buildkite", ".travis.yml", ".ci"),
        *("azure-pipelines.yml", "bitbucket-pipelines.yml", "Jenkinsfile"),
        *(".pre-commit-config.yaml", ".husky", ".githooks", "lefthook.yml"),
    )

    # Agents
    daily_warning: int = 10
    daily_captures: int = 50
    hook_chars: int = 4000
    task_chars: int = 6000
    reminder_failures: int = 3
    learn_from_commands: bool = True

    # Curation
    merge_records: int = 3
    merge_overlap: float = 0.5
    compact_days: int = 30
    compact_chars: int = 160
    archive_days: int = 60
    archives_per_run: int = 5
    elevate_days: int = 30
    elevate_gap_days: int = 7
    harden_recurrences: int = 2

    # Output
    groups_shown: int = 20

    def __init__(self, values: dict[str, object] | None = None) -> None:
        self.unknown: list[str] = []
        """Names that this release does not know. They may be a newer one's, so they only warn."""
        for typed, value in (values or {}).items():
            name = typed.lower().replace("-", "_")
            if name in Settings.__annotations__:
                if name in vars(self):
                    raise ValueError(f"{name} is given in two spellings")
                setattr(self, name, _checked(name, value))
            else:
                self.unknown.append(typed)

    @classmethod
    def load(cls, repository: Repository) -> Settings:
        path = repository.path(SETTINGS_FILE)
        if not os.path.exists(path):
            return cls()
        import tomllib

        try:
            text = files.read_plain_file(path, _FILE_LIMIT).decode("utf-8-sig")
            # tomllib's memory grows with the square of the number of a dotted key's parts.
            if text.count(".") > 100 and re.search(_DEEP_KEY, text):
                raise ValueError("a key is nested too deeply")
            return cls(tomllib.loads(text))
        except tomllib.TOMLDecodeError as error:
            cause = stray_character(text, error) or error
            raise InputError(f"{SETTINGS_FILE}: {cause}", _HINT) from None
        except UnicodeDecodeError:
            raise InputError(f"{SETTINGS_FILE} is not UTF-8", "save it as UTF-8") from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"{SETTINGS_FILE}: {error}", _HINT) from None


# A clone's settings are not trusted with a command's memory or time, or an agent's context.
_CEILINGS = {"record_bytes": Settings.record_bytes, "lock_seconds": 3600}
_CEILINGS |= {"derivable_seconds": 3600, "duplicate_overlap": 1, "derivable_share": 1}
_CEILINGS |= {"merge_overlap": 1, "agent_ceiling": 1, "hook_chars": 50_000, "brief_chars": 50_000}
_ANY_NUMBER = 10**8


def _glob(name: str, typed: str) -> str:
    """Spell a glob as subjects are spelled, or `./dist/` and `/dist` would match nothing."""
    parts = [part for part in typed.strip().replace("\\", "/").split("/") if part not in ("", ".")]
    if not typed.strip() or not typed.isprintable() or ".." in parts or len(typed) > globs.LONGEST:
        raise ValueError(f"{name} must hold paths or globs in the repository, written with /")
    return "/".join(parts) or "."


def _checked(name: str, value: object) -> object:
    default = getattr(Settings, name)
    if isinstance(default, bool):
        if not isinstance(value, bool):
            raise ValueError(f"{name} must be true or false, without quotes")
        return value
    if isinstance(default, tuple):
        items = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str) for item in items):
            raise ValueError(f'{name} must be a list of text, such as ["dist/**"]')
        return tuple(_glob(name, str(item)) for item in items)
    whole = isinstance(default, int)
    ceiling = _CEILINGS.get(name, _ANY_NUMBER)
    number = isinstance(value, int) or (isinstance(value, float) and not whole)
    if isinstance(value, bool) or not number or not 0 <= value <= ceiling:  # type: ignore[operator]
        kind = "a whole number" if whole else "a number"
        raise ValueError(f"{name} must be {kind} from 0 to {ceiling:,}, without quotes")
    return value
