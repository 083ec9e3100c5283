import pytest
from blake3 import blake3

from hardwon.ledger.identity import claim_digest
from hardwon.ledger.input.routes import route
from hardwon.ledger.input.subjects import parse_subject
from hardwon.ledger.system import globs
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.repository import Repository
from support import needs_posix


@pytest.mark.parametrize(
    ("folder", "typed", "subject"),
    [
        (".", "./lib/a.sh", "lib/a.sh"),
        (".", "lib//a.sh", "lib/a.sh"),
        (".", "lib\\a.sh", "lib/a.sh"),
        (".", "lib/a.sh:42", "lib/a.sh"),
        (".", "lib/a.sh:42:7", "lib/a.sh"),
        (".", "lib/a.sh#L4-L9", "lib/a.sh"),
        (".", "Makefile:3", "Makefile"),
        (".", "lib/", "lib"),
        (".", "./", "."),
        (".", " Topic: Build  times ", "topic:build times"),
        (".", "rule:E501", "rule:E501"),
        (".", "lib/a.sh::test_x", "lib/a.sh"),
        (".", "topic:42", "topic:42"),
        (".", "cafe\u0301.md", "caf\u00e9.md"),
        ("lib", "a.sh", "lib/a.sh"),
        ("lib", "lib/a.sh", "lib/a.sh"),
        ("lib", "new.sh", "lib/new.sh"),
        ("lib", "..", "."),
        ("lib", "*.sh", "lib/*.sh"),
        ("lib", "docs/**/*.md", "docs/**/*.md"),
    ],
)
def test_a_subject_has_one_spelling(repo, folder, typed, subject):
    assert parse_subject(typed, Repository.find(repo.root / folder)) == subject


@needs_posix
def test_an_absolute_path_may_lead_through_a_link(repo, tmp_path):
    (tmp_path / "link").symlink_to(repo.root)
    repository = Repository.find(tmp_path / "link" / "lib")
    assert parse_subject(str(tmp_path / "link/lib/a.sh"), repository) == "lib/a.sh"
    assert parse_subject(str(repo.root / "lib/a.sh"), repository) == "lib/a.sh"


@pytest.mark.parametrize(
    "typed", ["", "../x", "/etc/passwd", "C:\\x", "~/x", "topic:", "tpoic:x", "http://x", "a\nb"]
)
def test_a_malformed_subject_is_refused(repo, typed):
    with pytest.raises(InputError):
        parse_subject(typed, Repository.find(repo.root))


@pytest.mark.parametrize(
    ("subject", "generated", "expected"),
    [
        ("command:docs/build", False, "platform"),
        ("capability:gpu", False, "platform"),
        ("rule:E501", False, "enforcement"),
        ("gate:lint", False, "enforcement"),
        ("docs/api.md", True, "generator"),
        ("site/docs/api.md", False, "documentation"),
        ("mydocs/api.md", False, "project"),
        ("topic:docs/x", False, "project"),
    ],
)
def test_the_first_matching_route_wins(subject, generated, expected):
    assert route(subject, generated) == expected


@pytest.mark.parametrize(
    ("pattern", "path", "covered"),
    [
        ("lib", "lib/a.sh", True),
        ("lib", "library/a.sh", False),
        ("*.sh", "lib/a.sh", True),
        ("lib/*.sh", "lib/deep/a.sh", False),
        ("src/**/*.ts", "src/a.ts", True),
        ("src/**/*.{ts,tsx}", "src/x/y/a.tsx", True),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", True),
        ("**/" * 200 + "*a" * 200 + "b", "a/" * 100 + "a" * 300, False),
    ],
)
def test_globs(pattern, path, covered):
    assert globs.covers(pattern, path) is covered


def test_the_digest_is_the_documented_one():
    expected = blake3("defect\0caf\u00e9\0a b\u00e9".encode()).hexdigest()[:16]
    assert claim_digest("defect", "cafe\u0301", " a\u2028\tbe\u0301 ") == expected
