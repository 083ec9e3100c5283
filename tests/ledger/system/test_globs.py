import fnmatch
import random
import re

from hardwon.ledger.system import globs


def test_globs_match_as_git_matches_them(repo):
    rng = random.Random(1)
    pieces = ["a", "b", "*", "*", "?", "[ab]", "[^a]", "[!b]", "[a-c]", "[^a-b]", "[]a]", "[a^-]"]
    pieces.append("[a[^]")
    names = ["".join(rng.choices("aabbc^-]", k=rng.randint(1, 3))) for _ in range(60)]
    paths = sorted({f"top/{'/'.join(rng.choices(names, k=rng.randint(1, 2)))}" for _ in range(150)})
    for _ in range(60):
        name = re.sub(r"\*+", "*", "".join(rng.choices(pieces, k=rng.randint(1, 3))))
        glob = rng.choice(["top/{}", "top/**/{}", "top/*/{}", "{}?"]).format(name)
        repo.write(".gitignore", f"{glob}\n")
        ignored = repo.git("check-ignore", *paths, check=False).split()
        assert [path for path in paths if globs.covers(glob, path)] == ignored, glob


def test_a_long_glob_is_compiled_only_where_it_could_match(monkeypatch):
    """Compiling each of its 64 readings is what took the time."""
    glob = "{x,y}" * 6 + "*x" * 390
    assert globs.covers(glob, "lib/" + "y" * 6 + "x" * 390)
    monkeypatch.setattr(fnmatch, "fnmatchcase", None)
    assert not globs.covers(glob, "lib/" + "x" * 395)
    assert not globs.covers("{x,y}" * 6 + "*?*[a-z]" * 390, "lib/" + "x" * 200)
    assert not globs.covers("**/*.ts", "lib/a.py")


def test_brackets_in_the_name_of_an_existing_path_are_no_set(repo):
    for path in ("app/[id]/page.tsx", "app/i/page.tsx"):
        repo.write(path, "page\n")
    repo.lesson("The page must await its params", "app/[id]/page.tsx")
    repo.lesson("Components here render on the server", "app/[id]/*.tsx")
    by_set = repo.lesson("One-letter routes are reserved", "app/[ij]/page.tsx")
    knowledge = repo.knowledge()
    found = knowledge.recall(files=["app/i/page.tsx"], strict=True).results
    assert [result.id for result in found] == [by_set.id]
    assert len(knowledge.recall(files=["app/[id]/page.tsx"], strict=True).results) == 2
    repo.lesson("This page is static", "app/i/page.tsx")
    assert len(knowledge.records(about="app/[id]")) == 2
    knowledge.export("cursor-rules")
    rules = [path.read_text() for path in (repo.root / ".cursor/rules").iterdir()]
    (rule,) = (text for text in rules if "await" in text)
    assert "globs: app/?id?/page.tsx,app/?id?/page.tsx/**\n" in rule
