"""Lessons and keys are found in any script, and from the repository's root."""

import pytest

THAI, HINDI = "ห้ามลบแคชระหว่างการติดตั้ง", "तैनाती के बाद कैश हटाएँ"
CPP, CSHARP, C = "C++17 needs a flag", "C# wants a restore", "C leaks buffers"
STREET, WARNING = "die Straße fehlt in der Adresse", "⚠️Never rebase"
STATEMENTS = [THAI, HINDI, CPP, CSHARP, C, STREET, WARNING, "用C++编译"]


def test_words_are_split_as_their_script_needs(repo):
    repo.lessons([("topic:t", statement) for statement in STATEMENTS])
    expected = {
        "แคช": {THAI},
        "ติดตั้ง": {THAI},
        "แมว": set(),
        "कैश": {HINDI},
        "किशोर": set(),
        "C++": {CPP, "用C++编译"},
        "c#": {CSHARP},
        "C": {C},
        "strasse": {STREET},
        "STRASSE": {STREET},
        "Straße": {STREET},
        "never": {WARNING},
        "\u0e31": set(),
    }
    recall = repo.knowledge().recall
    assert {word: {r.statement for r in recall(word).results} for word in expected} == expected


@pytest.mark.parametrize("strict", [(), ("--strict",)])
def test_the_root_is_a_folder_that_holds_every_lesson(repo, strict):
    repo.lessons([("lib/a.sh", "file"), ("*.md", "glob"), (".", "root"), ("topic:ci", "topic")])
    repo.lesson("command", "command:make clean")

    def found(cwd):
        answer = repo.json("knowledge", "recall", "--file", ".", *strict, cwd=cwd)
        return {result["statement"]: result["why"] for result in answer["results"]}

    assert found(".") == {
        "file": ["about lib/a.sh"],
        "glob": ["about *.md"],
        "root": ["about the repository"],
        "topic": ["about the repository"],
        "command": ["about the repository"],
    }
    assert "topic" not in found("lib")


def test_a_key_is_found_by_its_lessons_words(repo):
    repo.lesson("the build hangs when no terminal is attached", key="make-needs-tty")
    repo.lesson("the build is slow on Mondays", key="cold-cache")
    repo.lesson("a terminal hangs on binary output")
    suggest = repo.knowledge().suggest_key
    assert suggest("build hanging without a terminal") == [("make-needs-tty", 0.75)]
    assert suggest("repaint the build badge") == suggest("") == []
