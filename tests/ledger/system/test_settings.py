import pytest

from support import needs_posix, observe_arguments


def test_a_threshold_is_a_setting_however_an_editor_saved_it(repo):
    repo.write(".hardwon/config.toml", "\ufeff# Limits\r\n\r\nStatement-Chars = 10\r\n")
    assert "limit of 10 characters" in repo.cli(*observe_arguments(), code=2).err


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("idle_hours = 'soon'", "idle_hours must be a number"),
        ("references = 1.5", "references must be a whole number"),
        ("record_bytes = 999999999", "record_bytes"),
        ("generated = [1]", "list of text"),
        ('generated = ["lib\\bin"]', "written with /"),
        ("idle_hours = 1\nIdle-Hours = 2", "two spellings"),
        ("# é — x\nidle_hours =\u00a02", "no-break space (U+00A0) at line 2, column 13"),
        ("generated = ['a—b', “dist”]", "left double quotation mark"),
        ('generated = "dist”', "right double quotation mark"),
        ("idle_\u200bhours = 2", "zero width space"),
        ("idle_hours = soon # — or later", "Invalid value"),
        ("```toml\nidle_hours = 2\n```", "code fence"),
        ("idle_hours = 2\rstale_days = 3\r", "CR alone"),
        ("My settings\n", "line 1"),
        ("a = " + "[" * 5000, "config.toml"),
        ("idle_hours = 1".encode("utf-16"), "UTF-8"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_settings_name_the_cause(repo, content, cause):
    repo.write(".hardwon/config.toml", content)
    assert cause in repo.cli("knowledge", "candidates", code=2).err


def test_an_unknown_setting_only_warns(repo):
    repo.write(".hardwon/config.toml", "idle_huors = 3")
    assert "idle_huors is not a setting" in repo.cli("knowledge", "candidates").err


@needs_posix
def test_nothing_is_written_through_a_linked_store(repo, tmp_path):
    (tmp_path / "outside").mkdir()
    (repo.root / ".hardwon").symlink_to(tmp_path / "outside")
    assert "symbolic link" in repo.cli(*observe_arguments(), code=1).err
    assert list((tmp_path / "outside").iterdir()) == []


@pytest.mark.parametrize("typed", ["lib/", "./lib", "/lib", "lib\\*.sh", " lib/** "])
def test_a_path_in_a_setting_is_read_as_people_type_it(repo, typed):
    repo.write(".hardwon/config.toml", f"generated = ['{typed}']")
    repo.observe()
    assert [record.route for record in repo.waiting()] == ["generator"]
