"""A lesson whose paths are all gone says so, and gives way to living ones."""

import pytest

from payloads import PROMPT, Client
from support import jsonl

DEAD = [
    "lib/old.sh needs bash",
    "Never edit `lib/old.sh:12` by hand, e.g. for Node.js.",
    "add new routes to src/routes.ts and src/table.ts",
    "the loader (plugins/pi/load.sh) writes twice",
    "deploy.py needs the VPN",
    "everything in legacy/ is Python 2",
]
ALIVE = [
    "lib/old.sh is slower than lib/a.sh",
    "lib/old.sh is slower than a.sh",
    "Node.js and/or Bun.spawn hang, e.g. on v1.2",
    "see https://example.com/lib/old.sh and example.com/lib/old.sh",
    "lodash/fp.js, @scope/pkg/old.sh and other/server/pkg/main.go are slow",
    "src/view.ts leaks",
    "src/view.js is how it is imported",
    "sessions.json is locked",
    "lib/made.sh and dist/js/app.sh go stale",
    "lib/before.sh needs bash",
    "before.sh needs bash",
    "never create a lib/env.sh",
    "lib/env.sh must not exist",
    "deploy.py was removed",
    "tests for src/foo.ts go beside it",
    "/etc/lib/old.sh, ~/lib/old.sh, ../lib/old.sh and lib/<name>.sh are sourced",
    "lib/untracked.sh needs bash",
]


def test_only_a_lesson_whose_paths_are_all_gone_is_missing(repo):
    for path in ("ops/deploy.py", "legacy/x.txt", "lib/before.sh", "web/src/view.ts"):
        repo.write(path, f"this is {path}\n")
    repo.write(".gitignore", "made.sh\n")
    repo.commit()
    repo.lessons([("topic:t", statement) for statement in DEAD + ALIVE])

    def missing():
        return {r.statement for r in repo.knowledge().records() if "missing" in r.flags}

    assert not missing() & set(DEAD[-2:])
    repo.git("rm", "-rq", "ops", "legacy")
    repo.git("mv", "lib/before.sh", "lib/after.sh")
    repo.commit()
    repo.write("lib/untracked.sh", "")
    assert missing() == set(DEAD)


def test_a_dead_lesson_gives_its_place_to_a_living_one(repo):
    dead, living = "webhook retries: lib/old.sh", "webhook retries need a key, in most cases"
    repo.write("lib/old.sh", "")
    repo.lessons([("topic:t", dead), ("topic:t", living)])

    def first():
        return repo.knowledge().recall("webhook retries", limit=1).results[0].statement

    assert first() == dead
    (repo.root / "lib/old.sh").unlink()
    assert first() == living
    heard = Client(repo, "claude").hears(PROMPT, prompt="fix the webhook retries")
    assert heard.index(living) < heard.index(f"{dead} · file missing")


@pytest.mark.parametrize("subject", ["topic:t", "command:make"])
def test_dead_lessons_do_not_keep_living_ones_out_of_the_five_places(repo, subject):
    dead = [f"webhook retries: lib/old{n}.sh" for n in range(6)]
    living = [f"webhook retries need key{n}, in most of our cases" for n in range(5)]
    repo.lessons([(subject, statement) for statement in dead + living])
    asked = ["webhook retries"] if subject == "topic:t" else ["--command", "make"]
    found = repo.json("knowledge", "recall", *asked)["results"]
    assert {each["statement"] for each in found} == set(living)
    if subject == "command:make":
        heard = Client(repo, "claude").uses("shell", "make")
        assert all(statement in heard for statement in living)


def test_a_hook_does_not_call_a_file_missing_that_was_just_renamed(repo):
    repo.lesson("webhook retries loop in lib/a.sh", "topic:t")
    repo.commit()
    repo.knowledge().recall(files=["lib/a.sh"])
    repo.git("mv", "lib/a.sh", "lib/moved.sh")
    repo.commit()
    assert "lib/a.sh · asserted" in Client(repo, "claude").hears(PROMPT, prompt="webhook retries")


def test_an_imported_lessons_line_has_the_day_it_was_written(repo):
    note = {"id": "mx-1", "type": "convention", "content": "Webhook retries need a key"}
    repo.write(".mulch/expertise/pay.jsonl", jsonl(note | {"recorded_at": "2021-03-02T10:00:00Z"}))
    repo.cli("knowledge", "import", "mulch", ".mulch")
    repo.cli("knowledge", "promote", "--all", "--reason", "read")
    heard = Client(repo, "claude").hears(PROMPT, prompt="fix the webhook retries")
    assert "need a key · asserted, written 2021-03-02" in heard
