"""`init` keeps Prettier away from the records. tests/agents runs Prettier itself."""

import pytest

INIT = ("init", "--agent", "claude", "--agent", "codex")


@pytest.mark.parametrize(
    ("name", "text", "is_used"),
    [
        (".prettierrc.yaml", "semi: false", True),
        ("prettier.config.mjs", "", True),
        ("package.json", '{"devDependencies": {"prettier": "^3"}}', True),
        ("package.json", '{"name": "shop"}', False),
    ],
)
def test_the_file_is_made_only_where_prettier_is_used(repo, name, text, is_used):
    repo.write(name, text)
    path = repo.root / ".prettierignore"
    repo.cli(*INIT)
    assert path.exists() == is_used
    repo.cli("init", "--remove", "--agent", "codex")
    assert path.exists() == is_used
    repo.cli("init", "--remove")
    assert not path.exists()


@pytest.mark.parametrize(
    "saved", [b"", b"dist", b"dist\n", b"\xef\xbb\xbfdist\r\n", b"a\r\nb", b".hardwon/\n"]
)
def test_it_is_added_once_and_removal_gives_the_bytes_back(repo, saved):
    path = repo.write(".prettierignore", saved)
    for _ in range(2):
        repo.cli(*INIT)
        assert path.read_bytes().startswith(saved)
        assert path.read_bytes().splitlines().count(b".hardwon/") == 1
    repo.cli("init", "--remove")
    assert path.read_bytes() == saved
