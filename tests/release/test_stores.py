"""A team upgrades one person at a time, so each version reads what the other writes."""


def test_a_release_reads_a_lesson_of_today(released, repo):
    lesson = repo.lesson()
    assert released.json(repo, "knowledge", "show", lesson.id)["status"] == "lesson"
