import pytest

from support import Repo


@pytest.fixture
def teams(repo, tmp_path):
    return [Repo.create(tmp_path / "teams" / name) for name in ("api", "web", "cli")]


def across(repo, *arguments):
    groups = repo.json("knowledge", "candidates", "--across", *arguments)["groups"]
    return [(group["about"], group["repositories"]) for group in groups]


def test_groups_by_subject_and_key_with_most_repositories_first(repo, teams, set_clock):
    api, web, cli = teams
    for words in ("It prints the wrong word", "It is slow to start", "It has no usage text"):
        repo.observe(words)
    api.observe("The proxy drops calls", "command:curl", key="flaky-proxy")
    set_clock("2026-12-26T09:00:00Z")
    web.observe("Installs time out", "command:npm", key="flaky-proxy")
    cli.observe("It needs --fail to notice errors", "command:curl")
    for team in (api, web):
        team.lesson("Pin base images by digest", "**/Dockerfile")
    cli.lesson("A lesson that only one repository has", "topic:alone")
    assert across(repo, "../teams") == [
        ("command:curl", ["api", "cli", "web"]),
        ("**/Dockerfile", ["api", "web"]),
        ("lib/a.sh", ["repo"]),
    ]
    assert across(repo, api.root, "--across", cli.root, "--about", "command:curl") == [
        ("command:curl", ["api", "cli"])
    ]
    text = repo.cli("knowledge", "candidates", "--across", "../teams").out
    assert "about command:curl  in 3: api, cli, web" in text
    assert "lesson  Pin base images by digest  (api +1)" in text


def test_it_writes_nothing_in_the_others(repo, teams, tmp_path):
    teams[0].observe()
    teams[0].commit()
    clone = teams[0].clone(tmp_path / "elsewhere" / "clone")
    before = {path: path.stat().st_mtime_ns for path in clone.root.rglob("*")}
    assert across(repo, clone.root, "--flag", "missing") == []
    assert across(repo, clone.root) == [("lib/a.sh", ["clone"])]
    assert {path: path.stat().st_mtime_ns for path in clone.root.rglob("*")} == before


def test_a_repository_counts_once_and_namesakes_are_told_apart(teams, tmp_path):
    api, web, _ = teams
    twin = Repo.create(tmp_path / "old" / "api")
    for each in (api, web, twin):
        each.observe()
        each.commit()
    web.worktree(tmp_path / "teams" / "a-branch-of-web")
    assert across(api, "..", "--across", twin.root, "--across", web.root) == [
        ("lib/a.sh", ["old/api", "teams/api", "web"])
    ]


def test_what_cannot_be_read_is_named(repo, teams):
    for team in teams:
        team.observe()
    teams[0].write(".hardwon/config.toml", "[")
    teams[1].files()[0].write_text("<<<<<<< ours\n")
    result = repo.cli("knowledge", "candidates", "--across", "../teams")
    assert "in 1: cli" in result.out
    assert "api is left out" in result.err
    assert "web has 1 record file that cannot be read" in result.err
    assert "neither" in repo.cli("knowledge", "candidates", "--across", "docs", code=2).err
